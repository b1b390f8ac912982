"""Driving the page in Chromium. The benchmarks use this too."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np
from playwright.sync_api import Browser, Locator, sync_playwright

from engine.core.constants import ANGSTROM_PER_NM
from engine.core.types import Array
from tests.support.servers import TIMEOUT_S, wait_until

# Software WebGL. Without the last two flags, Bokeh paints only one or two frames a second.
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-accelerated-2d-canvas",
    "--disable-gpu-compositing",
]
FIND_MODEL_SCRIPT = """const findModel = (name) =>
    window.Bokeh?.documents?.flatMap((each) => [...each.all_models]).findLast((model) => model.name === name);"""
LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "blob:", "data:", "file:")
DECODED_LAYER = "decoded"
# Chromium drops downloads that start more often than ten times a second.
MIN_DOWNLOAD_INTERVAL_MS = 120

type Pixel = Sequence[float]


@contextmanager
def launch_chromium() -> Iterator[Browser]:
    """Use the executable in $CHROMIUM or on the PATH, or else Playwright's own."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@contextmanager
def open_checked_tabs(browser: Browser) -> Iterator[Callable[..., BrowserTab]]:
    """Yield a function that opens a tab. On exit, assert that no tab had a script error or a remote request."""
    tabs = []

    def open_tab(url: str, size: tuple[int, int] = (1440, 900)) -> BrowserTab:
        tabs.append(BrowserTab(browser, url, size))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
    remote_urls = [url for tab in tabs for url in tab.request_urls if not url.startswith(LOCAL_URL_PREFIXES)]
    errors = [error for tab in tabs for error in tab.errors]
    assert not remote_urls, f"The page requested {remote_urls}."
    assert not errors, f"The page logged {errors}."


class BrowserTab:
    def __init__(self, browser: Browser, url: str, size: tuple[int, int] = (1440, 900)) -> None:
        width, height = size
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.page.set_default_timeout(1000 * TIMEOUT_S)
        self.request_urls: list[str] = []
        self.errors: list[str] = []
        self.page.on("request", lambda request: self.request_urls.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda message: self.errors.append(message.text) if message.type == "error" else None)
        self.page.goto(url, wait_until="commit")
        self.viewport = self.page.locator(".viewport").last

    def wait_until[Result](self, condition: Callable[[], Result]) -> Result:
        """Playwright handles the page's events only during its own calls, so this sleeps through it."""
        return wait_until(condition, lambda seconds: self.page.wait_for_timeout(1000 * seconds))

    def wait_for_text(self, text: str | re.Pattern[str]) -> None:
        self.page.get_by_text(text).first.wait_for()

    def wait_for_first_molecule(self) -> Self:
        self.viewport.wait_for()
        self.wait_until(lambda: self.viewport.evaluate("viewport => viewport.renderedFrameCount"))
        return self

    def wait_for_molecule(self) -> Self:
        """Also wait for the plots, which are added after the molecule."""
        self.wait_for_first_molecule().wait_for_text("Save selected")
        self.page.evaluate("new Promise((resolve) => requestIdleCallback(resolve))")
        return self

    def wait_for_last_step(self) -> Self:
        """Wait until the status line shows step N of N, and no activity."""
        self.page.get_by_text(re.compile(r" (\d+) of \1 · (?!.*…)")).wait_for()
        return self

    def skip_to_end(self, band_source: str = "phi.band") -> Self:
        """Return once that data source holds a band."""
        self.click_button("Skip to end")
        self.wait_until(lambda: self.get_column(band_source, "y"))
        return self

    def click_button(self, label: str) -> None:
        self.page.get_by_role("button", name=label, exact=True).click()

    def select_option(self, css_class: str, label: str) -> None:
        self.page.locator(f".{css_class} select").select_option(label=label)

    def click_plot(self, plot_name: str, x: float, y: float) -> None:
        self.page.mouse.click(*self.get_pixel(plot_name, x, y))

    def drag_mouse(self, start: Pixel, *waypoints: Pixel) -> None:
        self.page.mouse.move(*start)
        self.page.mouse.down()
        for pixel in waypoints:
            self.page.mouse.move(*pixel, steps=6)
        self.page.mouse.up()

    def draw_lasso(self, plot_name: str, *, left: float, right: float, bottom: float, top: float) -> None:
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        self.drag_mouse(*[self.get_pixel(plot_name, *corner) for corner in corners])

    def upload_files(self, *paths: Path) -> None:
        """Open the file dialog, and return once it lists the last of `paths`."""
        self.click_button("Open…")
        self.page.locator("input[type=file]").set_input_files(paths)
        self.wait_for_text(paths[-1].name)

    def download_file(self, control: str | Locator, output_directory: Path) -> Path:
        """`control` is the label of a button, or any element to click."""
        self.page.wait_for_timeout(MIN_DOWNLOAD_INTERVAL_MS)
        with self.page.expect_download() as download:
            if isinstance(control, str):
                self.click_button(control)
            else:
                control.click()
        path = output_directory / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def get_column(self, source_name: str, column_name: str) -> list[float]:
        """A column of a plot's layer, such as ("phi.band", "y"), as the browser holds it. Empty if it is absent."""
        script = f"""([sourceName, columnName]) => {{ {FIND_MODEL_SCRIPT}
            return Array.from(findModel(sourceName)?.data[columnName] ?? [])
        }}"""
        return self.page.evaluate(script, [source_name, column_name])

    def get_marker(self, plot_name: str) -> list[float]:
        """The x and y of the picked point."""
        return [self.get_column(f"{plot_name}.marker", axis)[0] for axis in "xy"]

    def count_kernels(self) -> int:
        """Those of the displayed step of adaptive refinement."""
        return len(self.get_column("likelihood.line", "x")) - 1

    def get_x_range(self, plot_name: str) -> list[float]:
        script = f"""(name) => {{ {FIND_MODEL_SCRIPT}
            const {{ start, end }} = findModel(name).x_range
            return [start, end]
        }}"""
        return self.page.evaluate(script, plot_name)

    def get_pixel(self, plot_name: str, x: float, y: float) -> Pixel:
        """Wait for the plot, scroll to it, and convert data coordinates to those of the window."""
        script = f"""([name, x, y]) => {{ {FIND_MODEL_SCRIPT}
            const view = findModel(name) && Bokeh.index.find_one(findModel(name))
            if (!view) return null
            view.el.scrollIntoView({{ block: "nearest" }})
            const canvas = view.canvas_view.el.getBoundingClientRect()
            return [canvas.left + view.frame.x_scale.compute(x), canvas.top + view.frame.y_scale.compute(y)]
        }}"""
        return self.wait_until(lambda: self.page.evaluate(script, [plot_name, x, y]))

    def get_positions(self, layer_name: str = DECODED_LAYER) -> list[Array]:
        """The positions that NGL holds for each visible structure of a layer, in nm."""
        script = """(viewport, name) => viewport.stage.compList
            .filter((component) => component.name === name && component.visible)
            .map(({ structure }) => Array.from(structure.getAtomData({ what: { position: true } }).position))"""
        return [np.reshape(flat, (-1, 3)) / ANGSTROM_PER_NM for flat in self.viewport.evaluate(script, layer_name)]

    def get_camera_orientation(self) -> list[float]:
        return self.viewport.evaluate("viewport => viewport.stage.viewerControls.getOrientation().elements")
