"""The inputs of `scaling` in the page and in JupyterLab, at default settings: the time from request to display."""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser

from benchmarks.browser_metrics import install_long_task_observer, measure_memory_mb, pop_max_task_duration
from benchmarks.common import print_header, print_row
from benchmarks.scaling import ScalingInput, iterate_inputs
from tests.support.browser import BrowserTab, launch_chromium
from tests.support.jupyter import KERNEL_IDLE_TEXT, run_cell, serve_notebook
from tests.support.servers import Server, serve_explorer

MODEL_TITLES = {"adaptive": "adaptive", "vae": "autoencoder", "liquid": "liquid", "calibration": "calibrate: viscosity"}
STEP_STATUS = re.compile(r"^(Kernel|Round|Iteration|Stage) \d")
WORKER_WARM_UP_DELAY_MS = 2_000


class DisplayCost(NamedTuple):
    first_step_s: float
    bands_s: float
    max_task_duration_ms: int
    memory_mb: int


def measure_fit(tab: BrowserTab, server: Server, start_fit: Callable[[], None]) -> DisplayCost:
    install_long_task_observer(tab)
    start_time = time.perf_counter()
    start_fit()
    tab.wait_for_text(STEP_STATUS)
    first_step_s = time.perf_counter() - start_time
    tab.click_button("Skip to end")
    tab.wait_for_last_step().page.locator(".legend").wait_for()
    cost = DisplayCost(
        first_step_s=first_step_s,
        bands_s=time.perf_counter() - start_time,
        max_task_duration_ms=round(pop_max_task_duration(tab)),
        memory_mb=measure_memory_mb(server.process),
    )
    tab.page.close()
    return cost


def measure_page(browser: Browser, case: ScalingInput) -> DisplayCost:
    with serve_explorer() as server:
        tab = BrowserTab(browser, f"{server.url}?token={server.token}")
        tab.click_button("Open…")
        tab.select_option("model", MODEL_TITLES[case.model_name])
        tab.page.get_by_placeholder("Or paths").fill(str(case.path))
        if "molar_mass" in case.options:
            tab.page.get_by_placeholder("g/mol").fill(str(case.options["molar_mass"]))
        tab.page.wait_for_timeout(WORKER_WARM_UP_DELAY_MS)
        return measure_fit(tab, server, lambda: tab.click_button("Open"))


def measure_notebook(browser: Browser, case: ScalingInput) -> DisplayCost:
    # Without `frames`, a long input is thinned as it is in the page.
    options = {name: value for name, value in case.options.items() if name != "frames"}
    sources = [
        "from explorer import explore\nprint('import', 'finished')",
        f"explore({str(case.path)!r}, model={case.model_name!r}, **{options!r})",
    ]
    with tempfile.TemporaryDirectory() as directory, serve_notebook(Path(directory), sources) as server:
        tab = BrowserTab(browser, server.url, size=(1700, 1300))
        tab.wait_for_text(KERNEL_IDLE_TEXT)
        run_cell(tab, 0)
        tab.wait_for_text("import finished")
        return measure_fit(tab, server, lambda: run_cell(tab, 1))


def main() -> None:
    metrics = ["first step (s)", "bands (s)", "longest task (ms)", "memory (MB)"]
    print_header("Input", *(f"{interface}: {metric}" for interface in ("Page", "Notebook") for metric in metrics))
    with tempfile.TemporaryDirectory() as directory, launch_chromium() as browser:
        for case in iterate_inputs(Path(directory), frame_counts=(50, 100_000)):
            print_row(case.title, *measure_page(browser, case), *measure_notebook(browser, case))


if __name__ == "__main__":
    main()
