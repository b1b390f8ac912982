"""The components and the BokehJS patches, in a page that has no session."""

import hashlib
import json
from importlib.resources import files
from pathlib import Path

import bokeh
import mdtraj as md
import numpy as np
import pytest
from bokeh.resources import Resources
from playwright.sync_api import Error as JavaScriptError
from playwright.sync_api import expect

from explorer.compat.resources import read_bokeh_script
from tests.support.browser import open_checked_tabs
from tests.support.servers import serve_panel_script

PLOT_VIEW = 'Bokeh.require("models/plots/plot").PlotView.prototype'
DOCUMENT = 'Bokeh.require("document/document").Document.prototype'
LAYOUT_VIEW = 'Bokeh.require("models/layouts/layout_dom").LayoutDOMView.prototype'


@pytest.fixture(scope="module")
def app_url():
    with serve_panel_script(Path(__file__).with_name("component_app.py")) as server:
        yield server.url


@pytest.fixture(scope="module")
def tab(browser, app_url):
    with open_checked_tabs(browser) as open_tab:
        tab = open_tab(f"{app_url}?token=test-token")
        tab.wait_for_text("ready")
        yield tab


@pytest.fixture
def bokeh_page(browser):
    """A page that has only BokehJS."""
    page = browser.new_page()
    for script in Resources("inline", components=["bokeh"]).js_raw:
        page.add_script_tag(content=script)
    yield page
    page.close()


def wait_for_log(tab, *expected, tolerance=0.2):
    label = tab.page.locator(".log .label-text")
    tab.wait_until(lambda: json.loads(label.text_content()) == pytest.approx(list(expected), abs=tolerance))


def set_drag_mode(tab, mode):
    tab.click_button(mode)
    tab.wait_until(lambda: tab.page.evaluate("Bokeh.documents[0].get_model_by_name('plot').tags") == [mode])


def show_viewer(tab):
    tab.viewport.evaluate_all("viewports => viewports.forEach((viewport) => (viewport.renderedFrameCount = 0))")
    tab.click_button("Add viewer")
    tab.wait_until(lambda: any(tab.viewport.evaluate_all("all => all.map((viewport) => viewport.renderedFrameCount)")))


def test_click_reports_data_coordinates(tab):
    tab.click_plot("plot", 3, 5)
    wait_for_log(tab, "pick", 3, 5, False)


def test_drag_reports_last_position(tab):
    set_drag_mode(tab, "pick")
    tab.drag_mouse(tab.get_pixel("plot", 2, 2), tab.get_pixel("plot", 7, 6))
    wait_for_log(tab, "pick", 7, 6, True)


def test_lasso_reports_vertices(tab):
    set_drag_mode(tab, "lasso")
    tab.draw_lasso("plot", left=2, right=6, bottom=1, top=8)
    wait_for_log(tab, "lasso", 2, 6, 1, 8)


def test_pan_shifts_range_until_double_click(tab):
    set_drag_mode(tab, "pan")
    tab.drag_mouse(tab.get_pixel("plot", 5, 5), tab.get_pixel("plot", 3, 5))
    tab.wait_until(lambda: tab.get_x_range("plot") == pytest.approx([2, 12], abs=0.4))
    tab.page.mouse.dblclick(*tab.get_pixel("plot", 5, 5))
    tab.wait_until(lambda: tab.get_x_range("plot") == pytest.approx([0, 10]))


def test_download_is_assembled_from_chunks(tab, tmp_path):
    assert tab.download_file("Download", tmp_path).read_bytes() == bytes(range(250))


def test_upload_is_sent_in_chunks(tab, tmp_path, rng):
    content = rng.bytes(4_000_100)
    (tmp_path / "data.bin").write_bytes(content)
    tab.page.locator(".drop-zone input").set_input_files(tmp_path / "data.bin")
    wait_for_log(tab, "upload", "data.bin", hashlib.sha256(content).hexdigest())


@pytest.mark.parametrize(
    ("title", "expected"), [("Own data", ("example", "own")), ("First lesson", ("lesson", "first"))]
)
def test_gallery_reports_clicked_entry(tab, title, expected):
    tab.page.get_by_role("button", name=title).click()
    wait_for_log(tab, *expected)


def test_arrow_key_reports_steps(tab):
    tab.page.keyboard.press("Shift+ArrowDown")
    wait_for_log(tab, "arrow", 0, -5)


def test_token_moves_from_url_to_local_storage(tab, app_url):
    tab.wait_until(lambda: tab.page.url == f"{app_url}?example=ala2")
    assert tab.page.evaluate("localStorage.grainscopeToken") == "test-token"


def test_alert_shows_plain_text_until_clicked(tab):
    alert = tab.page.get_by_role("alert")
    assert alert.inner_text() == "<b>An alert</b>"
    alert.click()
    alert.wait_for(state="hidden")


def test_theme_toggle_restyles_bokeh_widgets(tab):
    button = tab.page.get_by_role("button", name="Preload")
    expect(button).to_have_css("background-color", "rgb(255, 255, 255)")
    tab.page.get_by_title("Light or dark").click()
    expect(button).to_have_css("background-color", "rgb(31, 31, 31)")


def test_viewer_reuses_preloaded_stage(tab):
    tab.click_button("Preload")
    tab.wait_until(lambda: tab.page.evaluate("window.grainscopeStagePool?.length"))
    pooled_stage = tab.page.evaluate_handle("grainscopeStagePool.at(-1).stage")
    show_viewer(tab)
    assert tab.viewport.evaluate("(viewport, stage) => viewport.stage === stage", pooled_stage)


def test_viewer_shows_one_component_for_each_structure(tab):
    show_viewer(tab)
    (positions,) = md.load(files("grainscope_assets") / "ala2" / "training.xtc.pdb").xyz
    np.testing.assert_allclose(tab.get_positions("samples"), [positions, positions + 0.1], atol=1e-5)
    assert tab.get_positions("box") == []
    assert tab.page.locator(".readout b").inner_text() == "0.3 nm"


def test_drag_rotates_molecule(tab):
    show_viewer(tab)
    orientation = tab.get_camera_orientation()
    box = tab.viewport.bounding_box()
    tab.drag_mouse((box["x"] + 100, box["y"] + 100), (box["x"] + 200, box["y"] + 150))
    tab.wait_until(lambda: tab.get_camera_orientation() != orientation)


def test_patches_are_applied_only_by_call(bokeh_page):
    script = f"""() => {{
        const paintMethods = [{PLOT_VIEW}.paint]
        {read_bokeh_script("bokeh_patches")}
        for (const action of [() => {{}}, applyBokehPatches, applyBokehPatches]) {{
            action()
            paintMethods.push({PLOT_VIEW}.paint)
        }}
        return paintMethods.map((method) => paintMethods.indexOf(method))
    }}"""
    assert bokeh_page.evaluate(script) == [0, 0, 2, 2]


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        ('Bokeh.require("core/dom").InlineStyleSheet.prototype', "_update"),
        ('Bokeh.require("core/visuals/visual").VisualProperties.prototype', "_get_css_value"),
        ('Bokeh.require("models/renderers/renderer").RendererView.prototype', "update_position"),
        ('Bokeh.require("models/ui/panel")', "PanelView"),
        (PLOT_VIEW, "base_font_size"),
        (PLOT_VIEW, "schedule_paint"),
        (PLOT_VIEW, "connect_signals"),
        (LAYOUT_VIEW, "build_child_views"),
        (DOCUMENT, "apply_json_patch"),
    ],
)
def test_missing_patch_target_throws(bokeh_page, owner, name):
    script = f"""() => {{
        for (let each = {owner}; each; each = Object.getPrototypeOf(each)) delete each.{name}
        {read_bokeh_script("bokeh_patches")}
        applyBokehPatches()
    }}"""
    with pytest.raises(JavaScriptError, match=rf"BokehJS {bokeh.__version__} has no .*\.{name},"):
        bokeh_page.evaluate(script)


@pytest.mark.parametrize(
    ("script_name", "call", "name"),
    [
        ("bokeh_patches", f"applyBokehPatches(), {LAYOUT_VIEW}.build_child_views.call({{}})", "_was_built"),
        ("bokeh_patches", f"applyBokehPatches(), {DOCUMENT}.apply_json_patch.call({{}})", "_new_models"),
        ("bokeh_ranges", "markRangeAsUserSet({})", "have_updated_interactively"),
        ("bokeh_ranges", "resetRanges({})", "reset"),
        ("bokeh_documents", "Bokeh.documents.push({}), listBokehModels()", "all_models"),
    ],
)
def test_missing_instance_member_throws(bokeh_page, script_name, call, name):
    with pytest.raises(JavaScriptError, match=rf"BokehJS .* has no .*\.{name},"):
        bokeh_page.evaluate(f"() => {{ {read_bokeh_script(script_name)}\n return ({call}) }}")


def test_models_of_document_are_listed(tab):
    script = f"() => {{ {read_bokeh_script('bokeh_documents')}\n return listBokehModels().map((each) => each.name) }}"
    assert "plot.data" in tab.page.evaluate(script)


def test_failed_patch_logs_console_error(browser, app_url):
    page = browser.new_page()
    removal = "delete Bokeh.require('core/dom').InlineStyleSheet.prototype.css"
    page.add_init_script(f"addEventListener('DOMContentLoaded', () => {removal})")
    with page.expect_console_message(lambda message: "has no InlineStyleSheet.css" in message.text, timeout=120_000):
        page.goto(app_url)
    page.close()
