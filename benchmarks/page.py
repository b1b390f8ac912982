"""The page's launch time and click latency, in Chromium with software WebGL on the server's own cores."""

import time
from collections import defaultdict

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser_metrics import install_click_timer, measure_click_latencies, measure_memory_mb
from benchmarks.common import print_header, print_row
from tests.support.browser import BrowserTab, launch_chromium
from tests.support.servers import serve_explorer

LAUNCH_COUNT = 5


def measure_launch(browser: Browser, rng: np.random.Generator) -> dict[str, list[float]]:
    """Start a server and use its page. Return the values of each metric."""
    metrics: dict[str, list[float]] = {}
    start_time = time.perf_counter()
    with serve_explorer() as server:
        tab = BrowserTab(browser, server.get_example_url()).wait_for_first_molecule()
        metrics["launch to the first molecule (s)"] = [time.perf_counter() - start_time]
        tab.wait_for_molecule()
        metrics["launch to every plot (s)"] = [time.perf_counter() - start_time]
        install_click_timer(tab)
        tab.select_option("frames", "1,000")
        metrics["click latency, in the second after new data (ms)"] = measure_click_latencies(tab, 3, rng)
        metrics["click latency, during training (ms)"] = measure_click_latencies(tab, 14, rng)
        metrics["click latency, after training (ms)"] = measure_click_latencies(tab.skip_to_end(), 16, rng)
        metrics["server and worker (MB)"] = [measure_memory_mb(server.process)]
        tab.page.close()
    return metrics


def main() -> None:
    rng = np.random.default_rng(0)
    values_by_metric: defaultdict[str, list[float]] = defaultdict(list)
    with launch_chromium() as browser:
        for _ in range(LAUNCH_COUNT):
            for name, values in measure_launch(browser, rng).items():
                values_by_metric[name] += values
    print_header("Metric", "Count", "Median", "95th percentile")
    for name, values in values_by_metric.items():
        print_row(name, len(values), *np.quantile(values, [0.5, 0.95]))


if __name__ == "__main__":
    main()
