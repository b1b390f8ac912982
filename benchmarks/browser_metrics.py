"""Click latency and long tasks in the browser, and the memory of the server."""

import numpy as np
import psutil

from tests.support.browser import FIND_MODEL_SCRIPT, BrowserTab

# Clicks at shorter intervals would count as double clicks.
CLICK_INTERVAL_RANGE_MS = (310, 400)
CLICK_COORDINATE_RANGE = (0.1, 0.9)
# A rendered frame ends a measurement only after the marker has moved, which excludes the frames of the replay.
CLICK_TIMER_SCRIPT = f"""(viewport, plotName) => {{ {FIND_MODEL_SCRIPT}
    const marker = findModel(`${{plotName}}.marker`)
    let startTime = null
    let previousX = null
    window.clickLatencies = []
    window.addEventListener("pointerup", () => {{
        startTime = performance.now()
        previousX = marker.data.x[0]
    }}, true)
    viewport.addEventListener("rendered", () => {{
        if (startTime === null || marker.data.x[0] === previousX) return
        clickLatencies.push(performance.now() - startTime)
        startTime = null
    }})
}}"""
LONG_TASK_OBSERVER_SCRIPT = """window.longTaskDurations = []
new PerformanceObserver((list) => longTaskDurations.push(...list.getEntries().map((entry) => entry.duration)))
    .observe({ type: "longtask" })"""


def install_click_timer(tab: BrowserTab, plot_name: str = "posterior") -> None:
    tab.viewport.evaluate(CLICK_TIMER_SCRIPT, plot_name)


def measure_click_latencies(
    tab: BrowserTab, click_count: int, rng: np.random.Generator, plot_name: str = "posterior"
) -> list[float]:
    """From each click at a random point to the rendered structure, in ms. Call `install_click_timer` first."""
    for x, y in rng.uniform(*CLICK_COORDINATE_RANGE, (click_count, 2)):
        tab.click_plot(plot_name, x, y)
        tab.page.wait_for_timeout(rng.uniform(*CLICK_INTERVAL_RANGE_MS))
    return tab.page.evaluate("clickLatencies.splice(0)")


def install_long_task_observer(tab: BrowserTab) -> None:
    tab.page.evaluate(LONG_TASK_OBSERVER_SCRIPT)


def pop_max_task_duration(tab: BrowserTab) -> float:
    """The longest task on the main thread since the previous call, in ms. The browser reports those above 50 ms."""
    return max(tab.page.evaluate("longTaskDurations.splice(0)"), default=0)


def measure_memory_mb(process: psutil.Process) -> int:
    """The resident set size of a process and all its descendants."""
    return round(sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6)
