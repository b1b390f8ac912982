"""The start page, links and lessons."""

import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from PIL import Image

import engine
from tests.support.browser import open_checked_tabs

SMALL_WINDOW_SIZE = (1280, 720)


@pytest.fixture(scope="module")
def linked_tab(browser, server):
    with open_checked_tabs(browser) as open_tab:
        url = f"{server.url}?example=ala2&frames=50&level=0.5&point=0.4,0.6"
        yield open_tab(url, size=SMALL_WINDOW_SIZE).wait_for_molecule()


def measure_lightness(tab, plot_name):
    """Near the lower left corner of a latent plot, from 0 to 255."""
    x, y = tab.get_pixel(plot_name, 0.03, 0.03)
    screenshot = tab.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return Image.open(io.BytesIO(screenshot)).convert("L").getpixel((0, 0))


def test_start_page_has_images_and_opens_dialog(open_tab, server):
    tab = open_tab(server.url, size=SMALL_WINDOW_SIZE)
    tab.page.get_by_role("button", name="Open your own data").click()
    tab.wait_for_text("Drop a trajectory")
    assert tab.page.locator(".example img").evaluate_all("all => all.filter((img) => img.naturalWidth).length") == 10
    tab.click_button("Open…")
    tab.page.locator(".drop-zone").wait_for(state="hidden")


def test_start_page_opens_bundled_run_and_home_returns(open_tab, server):
    tab = open_tab(server.url, size=SMALL_WINDOW_SIZE)
    tab.page.get_by_role("button", name="Double well").click()
    tab.wait_until(lambda: tab.get_column("samples.points", "x"))
    tab.page.get_by_role("button", name="Train afresh").wait_for()
    tab.wait_until(lambda: tab.page.url == server.get_example_url("double-well"))
    tab.click_button("Home")
    tab.page.get_by_role("button", name="Ising ring").click()
    tab.wait_for_text("64 spins")


def test_link_restores_state_and_arrow_keys_update_it(linked_tab, training):
    tab = linked_tab
    run = engine.fit(training, frames=50)
    displayed_band = tab.wait_until(lambda: tab.get_column("phi.band", "y"))
    np.testing.assert_allclose(displayed_band[:36], run.bands("phi", 0.5).lower, rtol=1e-4)
    np.testing.assert_allclose(tab.get_positions()[0], run.decode([0.4, 0.6]).xyz[0], atol=1e-3)
    tab.page.keyboard.press("ArrowRight")
    tab.page.keyboard.press("Shift+ArrowDown")
    tab.wait_until(lambda: tab.get_marker("posterior") == pytest.approx([0.41, 0.55]))
    expected_query = {"example": "ala2", "frames": "50", "level": "0.5", "point": "0.41,0.55"}
    tab.wait_until(lambda: dict(parse_qsl(urlsplit(tab.page.url).query)) == expected_query)


def test_small_window_needs_no_scrolling(linked_tab):
    size = linked_tab.page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
    assert tuple(size) == SMALL_WINDOW_SIZE


def test_small_window_truncates_no_heading(linked_tab):
    script = """elements => elements
        .filter((each) => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth)
        .map((each) => each.textContent)"""
    assert linked_tab.page.locator(".help, .heading b").evaluate_all(script) == []


def test_theme_toggle_darkens_plots(linked_tab):
    assert measure_lightness(linked_tab, "posterior") > 200
    linked_tab.page.get_by_title("Light or dark").click()
    linked_tab.wait_until(lambda: measure_lightness(linked_tab, "posterior") < 60)


def test_invalid_link_is_reported_as_text_on_start_page(open_tab, server):
    tab = open_tab(server.get_example_url("<img src=x>"))
    tab.wait_for_text("Unknown example '<img src=x>'")
    tab.wait_for_text("Lessons")


def test_lesson_sets_controls_and_renders_formulas(open_tab, server):
    tab = open_tab(server.url)
    tab.page.get_by_role("button", name="Growing a free-energy surface").click()
    tab.wait_for_text("Kernel 0")
    assert tab.page.locator(".lesson math[display=block]").bounding_box()["height"] > 10
    tab.click_button("Next")
    tab.wait_until(lambda: tab.count_kernels() >= 1)
    tab.click_button("Next")
    tab.wait_for_text("25 of 1,000 frames")
    tab.click_button("Finish")
    tab.wait_for_molecule()


def test_opening_own_files_leaves_lesson(open_tab, server, run_path):
    tab = open_tab(f"{server.url}?lesson=2-surface&token={server.token}")
    tab.wait_for_text("Kernel 0")
    tab.click_button("Open…")
    tab.page.get_by_placeholder("paths on this machine").fill(str(run_path))
    tab.click_button("Open")
    tab.wait_for_molecule().wait_until(lambda: tab.page.url == server.url)
    assert tab.page.locator(".lesson").count() == 0


def test_coverage_lesson_counts_covering_intervals(open_tab, server):
    tab = open_tab(f"{server.url}?lesson=4-bands&step=2")
    tab.wait_for_last_step().click_button("Draw 40 data sets")
    covering_count = len(tab.wait_until(lambda: tab.get_column("hits.covering", "top")))
    assert covering_count >= 31
    assert covering_count + len(tab.get_column("hits.non-covering", "top")) == 40
    tab.select_option("band", "50%")
    tab.wait_until(lambda: 12 <= len(tab.get_column("hits.covering", "top")) <= 28)
