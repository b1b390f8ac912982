"""`make screenshots` captures the images of docs/images, and those of the start page's cards, from the real page."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Browser

from tests.support.browser import FIND_MODEL_SCRIPT, BrowserTab, launch_chromium
from tests.support.servers import Server, serve_explorer

MANUAL_IMAGE_DIRECTORY = Path(__file__).parent / "images"
CARD_IMAGE_DIRECTORY = Path(str(files("grainscope_assets") / "pictures"))
PAGE_RENDER_DELAY_MS = 2500
CARD_RENDER_DELAY_MS = 1500
JPEG_QUALITY = 85
PLOT_AREA_SCRIPT = f"""(name) => {{ {FIND_MODEL_SCRIPT}
    const view = Bokeh.index.find_one(findModel(name))
    const {{ left, top }} = view.canvas_view.el.getBoundingClientRect()
    const {{ x, y, width, height }} = view.frame.bbox
    return {{ x: left + x + 1, y: top + y + 1, width: width - 2, height: height - 2 }}
}}"""
ANTIALIASING_SCRIPT = "viewports => viewports.forEach(({ stage }) => stage.setParameters({ sampleLevel: 3 }))"
# A card has landscape format, so an elongated molecule is rotated to lie along it.
VIEWER_AREA_SCRIPT = """({ stage }, isElongated) => {
    const controls = stage.viewerControls
    if (isElongated) {
        controls.spin([0, 0, 1], Math.PI / 2)
        controls.distance(controls.getCameraDistance() * 1.15)
    }
    const { x, y, width, height } = stage.viewer.renderer.domElement.getBoundingClientRect()
    const cardHeight = 0.72 * width
    return { x, y: y + (height - cardHeight) / 2, width, height: cardHeight }
}"""


@dataclass(frozen=True, kw_only=True)
class Screenshot:
    band_source: str
    """The data source that is filled last."""
    card_plot: str = ""
    """The plot that the example's card shows. By default, the 3D view."""
    is_elongated: bool = True
    manual_image: str = ""
    """The name of the whole page's image in the manual, if it has one."""
    click: tuple[str, float, float] | None = None
    """The arguments of `BrowserTab.click_plot`."""


SCREENSHOTS = {
    "ala2": Screenshot(
        band_source="phi.band",
        card_plot="posterior",
        manual_image="molecule",
        click=("ramachandran-prediction", -75, 140),
    ),
    "ala15": Screenshot(band_source="phi.band"),
    "hairpin": Screenshot(band_source="phi.band"),
    "water": Screenshot(band_source="rdf.band", is_elongated=False, manual_image="liquid", click=("rdf", 0.28, 1)),
    "ising": Screenshot(band_source="correlation.band", card_plot="configurations", manual_image="ising"),
    "double-well": Screenshot(band_source="x1.band", card_plot="samples", manual_image="learning"),
    "two-gaussians": Screenshot(band_source="x1.band", card_plot="probes"),
    "ala2-force-field": Screenshot(band_source="phi.band"),
    "krypton": Screenshot(band_source="residuals.band", card_plot="plane", manual_image="calibration"),
    "argon": Screenshot(band_source="residuals.band", card_plot="residuals"),
}


def capture_example(browser: Browser, server: Server, name: str, screenshot: Screenshot) -> None:
    tab = BrowserTab(browser, server.get_example_url(name))
    tab.skip_to_end(screenshot.band_source).wait_for_last_step()
    if screenshot.click is not None:
        tab.click_plot(*screenshot.click)
    tab.page.locator(".legend").wait_for()
    tab.page.locator(".viewport").evaluate_all(ANTIALIASING_SCRIPT)
    tab.page.wait_for_timeout(PAGE_RENDER_DELAY_MS)
    if screenshot.manual_image:
        tab.page.screenshot(path=MANUAL_IMAGE_DIRECTORY / f"{screenshot.manual_image}.png")
    if screenshot.card_plot:
        area = tab.page.evaluate(PLOT_AREA_SCRIPT, screenshot.card_plot)
    else:
        area = tab.viewport.evaluate(VIEWER_AREA_SCRIPT, screenshot.is_elongated)
    tab.page.wait_for_timeout(CARD_RENDER_DELAY_MS)
    tab.page.screenshot(path=CARD_IMAGE_DIRECTORY / f"{name}.jpg", clip=area, quality=JPEG_QUALITY)
    tab.page.close()


def main() -> None:
    with launch_chromium() as browser, serve_explorer() as server:
        for name, screenshot in SCREENSHOTS.items():
            capture_example(browser, server, name, screenshot)
        tab = BrowserTab(browser, server.url)
        tab.wait_for_text("Lessons")
        tab.page.screenshot(path=MANUAL_IMAGE_DIRECTORY / "start.png")


if __name__ == "__main__":
    main()
