"""The page's time to open each example, its long tasks, ten concurrent tabs, and its memory over many examples."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from playwright.sync_api import Browser

from benchmarks import browser_metrics
from benchmarks.common import measure_time, print_header, print_row
from explorer.session.examples import EXAMPLES
from tests.support.browser import BrowserTab, launch_chromium
from tests.support.servers import Server, serve_explorer, wait_until

# The other examples render their molecule first.
FIRST_RENDERED_SOURCES = {
    "water": "rdf.prediction",
    "ising": "magnetisation.prediction",
    "double-well": "samples.points",
    "two-gaussians": "probes.points",
    "krypton": "particles.current",
    "argon": "particles.current",
}
STEP_NAMES_BY_EXAMPLE = {
    "two-gaussians": "Step",
    "ising": "Field",
    "double-well": "Round",
    "krypton": "Stage",
    "ala2": "Kernel",
}
IDLE_DELAY_MS = 3_000
TAB_COUNT = 10
ROUND_COUNT = 50
MEASUREMENT_INTERVAL = 10
# Bokeh releases removed models within 30 s.
MODEL_RELEASE_DELAY_MS = 31_000


def measure_example_opening(browser: Browser, server: Server) -> None:
    print_header("From its card", "First rendering (s)", "Longest task (ms)")
    for name, example in EXAMPLES.items():
        tab = BrowserTab(browser, server.url)
        tab.wait_for_text("Lessons")
        tab.page.wait_for_timeout(IDLE_DELAY_MS)
        browser_metrics.install_long_task_observer(tab)
        with measure_time() as timing:
            tab.page.locator(".example").filter(has=tab.page.get_by_text(example.title, exact=True)).click()
            if name in FIRST_RENDERED_SOURCES:
                tab.wait_until(partial(tab.get_column, FIRST_RENDERED_SOURCES[name], "x"))
            else:
                tab.wait_for_first_molecule()
        tab.page.wait_for_timeout(IDLE_DELAY_MS)
        print_row(example.title, timing.seconds, round(browser_metrics.pop_max_task_duration(tab)))
        tab.page.close()
        _wait_for_workers_to_exit(server)


def measure_control_tasks(browser: Browser, server: Server) -> None:
    tab = BrowserTab(browser, server.get_example_url()).wait_for_molecule().skip_to_end()
    browser_metrics.install_long_task_observer(tab)
    print_header("Control", "Longest task (ms)")
    button_labels = ("Draws", "Noise", "Lasso", "Path", "Decode", "Open…")
    options = {"band": "99%", "colour": "basin", "frames": "500", "method": "autoencoder"}
    actions: dict[str, Callable[[], None]] = {
        **{label: partial(tab.click_button, label) for label in button_labels},
        **{css_class: partial(tab.select_option, css_class, label) for css_class, label in options.items()},
    }
    for name, perform_action in actions.items():
        perform_action()
        # Another method builds a new view.
        tab.page.wait_for_timeout(5_000 if name == "method" else 1_500)
        print_row(name, round(browser_metrics.pop_max_task_duration(tab)))
    tab.page.close()


def measure_concurrent_tabs(browser: Browser, server: Server) -> None:
    """Each tab first fits a different number of frames, and must show its own. Then all but one refit at once."""
    frame_counts = [100 + 10 * index for index in range(TAB_COUNT)]
    tabs = [
        BrowserTab(browser, f"{server.get_example_url()}&frames={frame_count}&point=0.5,0.5").wait_for_molecule()
        for frame_count in frame_counts
    ]
    for tab, frame_count in zip(tabs, frame_counts, strict=True):
        assert tab.wait_until(partial(_count_fitted_frames, tab)) == frame_count
    clicked_tab, *fitting_tabs = tabs
    browser_metrics.install_click_timer(clicked_tab)
    start_time = time.perf_counter()
    durations_s: dict[BrowserTab, float] = {}
    latencies: list[float] = []
    for tab in fitting_tabs:
        tab.select_option("frames", "1,000")
    while len(durations_s) < len(fitting_tabs):
        latencies += browser_metrics.measure_click_latencies(clicked_tab, 2, np.random.default_rng(len(latencies)))
        for tab in fitting_tabs:
            if _count_fitted_frames(tab) == 1_000:
                durations_s.setdefault(tab, time.perf_counter() - start_time)
    print_header(f"{TAB_COUNT} tabs", "Value")
    print_row(
        f"{len(fitting_tabs)} fits of 1,000 frames with bands: first and last finished (s)",
        f"{min(durations_s.values()):.0f}, {max(durations_s.values()):.0f}",
    )
    print_row(
        "click latency in another tab: median and maximum (ms)", f"{np.median(latencies):.0f}, {max(latencies):.0f}"
    )
    print_row("server and workers (MB)", browser_metrics.measure_memory_mb(server.process))
    for tab in tabs:
        tab.page.close()


def measure_memory_growth(browser: Browser, server: Server) -> None:
    """Each round opens another example, stops its fit and starts it again."""
    tab = BrowserTab(browser, server.get_example_url()).wait_for_molecule()
    print_header("Round", "Server (MB)", "Each worker (MB)", "JavaScript heap (MB)")
    devtools = tab.page.context.new_cdp_session(tab.page)
    example_names = list(STEP_NAMES_BY_EXAMPLE)
    for round_number in range(1, ROUND_COUNT + 1):
        name = example_names[(round_number - 1) % len(example_names)]
        tab.select_option("examples", EXAMPLES[name].title)
        tab.wait_for_text(f"{STEP_NAMES_BY_EXAMPLE[name]} 2")
        for label in ("Stop", "Start"):
            tab.page.get_by_role("button", name=label).or_(tab.page.get_by_role("button", name="Pause")).last.click()
        if round_number % MEASUREMENT_INTERVAL == 0:
            # Measure at the end of the same example, since a running fit holds memory of its own.
            tab.wait_for_molecule().skip_to_end().wait_for_last_step()
            tab.page.wait_for_timeout(MODEL_RELEASE_DELAY_MS)
            devtools.send("HeapProfiler.collectGarbage")
            print_row(
                round_number,
                round(server.process.memory_info().rss / 1e6),
                [browser_metrics.measure_memory_mb(worker) for worker in server.process.children()],
                round(devtools.send("Runtime.getHeapUsage")["usedSize"] / 1e6),
            )
    tab.page.close()
    _wait_for_workers_to_exit(server)
    print_row("closed", browser_metrics.measure_memory_mb(server.process), [], "")


def _count_fitted_frames(tab: BrowserTab) -> int:
    """0 until the bands are displayed."""
    return len(tab.get_column("posterior.frames", "x")) if tab.get_column("phi.band", "y") else 0


def _wait_for_workers_to_exit(server: Server) -> None:
    wait_until(lambda: not server.process.children())


def main() -> None:
    with launch_chromium() as browser:
        with serve_explorer() as server:
            measure_example_opening(browser, server)
            measure_control_tasks(browser, server)
        for measure in (measure_concurrent_tabs, measure_memory_growth):
            with serve_explorer() as server:
                measure(browser, server)


if __name__ == "__main__":
    main()
