"""The explorer in a real JupyterLab. The tests of the fixture `lab` share one kernel, since it is slow to start."""

import numpy as np
import pytest

import engine
from tests.support.browser import open_checked_tabs
from tests.support.jupyter import KERNEL_IDLE_TEXT, run_cell, serve_notebook

CELL_SOURCES = {
    "explore": "from explorer import explore\nexplorer = explore('ala2')\nexplorer",
    "print": "print('the kernel is', 'free')",
    "selection": (
        "print('picked', explorer.point.round(1), len(explorer.selected_frames) > 5, explorer.structure.n_atoms)"
    ),
    "panel": "explorer.panel('ramachandran-data')",
    "wait": "explorer.wait()",
    "nglview": "explorer.run.nglview(explorer.run.path([[0.4, 0.3], [0.8, 0.7]]))",
}
CELL_INDICES = {name: index for index, name in enumerate(CELL_SOURCES)}
RECORD_SENT_CHANGES_SCRIPT = """() => {
    window.sentChanges = []
    const manager = Bokeh.documents.at(-1).roots().find((root) => root.type.endsWith("CommManager"))
    const processEvents = manager.process_events.bind(manager)
    manager.process_events = () => {
        sentChanges.push(...manager._event_buffer.map((event) => event.attr ?? event.kind))
        return processEvents()
    }
}"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """A notebook whose first cell displays the whole explorer."""
    directory = tmp_path_factory.mktemp("notebook")
    with serve_notebook(directory, CELL_SOURCES.values()) as server, open_checked_tabs(browser) as open_tab:
        tab = open_tab(server.url, size=(1700, 1300))
        tab.wait_for_text(KERNEL_IDLE_TEXT)
        run_cell(tab, CELL_INDICES["explore"])
        tab.wait_for_molecule().wait_until(lambda: tab.count_kernels() >= 2)
        yield tab


def wait_for_marker(lab, *expected):
    lab.wait_until(lambda: lab.get_marker("posterior") == pytest.approx(list(expected), abs=0.01))


def drag_marker(lab):
    lab.drag_mouse(lab.get_pixel("potential", 0.7, 0.7), lab.get_pixel("potential", 0.4, 0.3))
    wait_for_marker(lab, 0.4, 0.3)


def test_kernel_is_free_during_replay(lab):
    run_cell(lab, CELL_INDICES["print"])
    lab.wait_for_text("the kernel is free")


def test_gestures_decode_without_echoing_changes(lab, run):
    lab.page.evaluate(RECORD_SENT_CHANGES_SCRIPT)
    lab.skip_to_end().click_plot("potential", 0.8, 0.7)
    wait_for_marker(lab, 0.8, 0.7)
    lab.wait_until(
        lambda: np.allclose(lab.get_positions()[0], run.decode(lab.get_marker("posterior")).xyz[0], atol=1e-3)
    )
    drag_marker(lab)
    sent_changes = set(lab.page.evaluate("sentChanges"))
    assert sent_changes
    assert sent_changes.isdisjoint({"data", "text", "frame"}), "The browser sent the kernel's own changes back."


def test_selection_is_readable_in_python(lab):
    drag_marker(lab.skip_to_end())
    lab.click_button("Lasso")
    lab.page.wait_for_timeout(1000)
    lab.draw_lasso("posterior", left=0.55, right=0.95, bottom=0.05, top=0.95)
    lab.wait_until(lambda: lab.get_column("posterior.selected", "x"))
    run_cell(lab, CELL_INDICES["selection"])
    lab.wait_for_text("picked [0.4 0.3] True 22")


def test_panel_is_displayed_twice_and_run_is_downloaded(lab, run, tmp_path):
    """Each display has a downloader."""
    run_cell(lab.skip_to_end(), CELL_INDICES["panel"])
    lab.wait_until(lambda: lab.page.get_by_title("data of ramachandran-data").count() == 2)
    assert engine.info(lab.download_file("Save run", tmp_path))["frames"] == run.data.frame_count


def test_run_displays_as_table(lab):
    run_cell(lab, CELL_INDICES["wait"])
    lab.page.locator(".jp-CodeCell").nth(CELL_INDICES["wait"]).get_by_text("log evidence").first.wait_for()
    lab.wait_for_text("dihedrals passed: error")


def test_sample_check_is_shown_below_molecule(lab):
    assert "Samples match 50 held-out frames" in lab.skip_to_end().page.locator(".sample-check").inner_text()


def test_nglview_widget_renders(lab):
    run_cell(lab, CELL_INDICES["nglview"])
    lab.page.locator(".jp-CodeCell").nth(CELL_INDICES["nglview"]).locator("canvas").first.wait_for()


def test_later_view_and_dialog_render(lab):
    """This replaces the molecule, so it must be the last test of `lab`."""
    lab.select_option("examples", "Ising ring")
    lab.wait_for_text("Field 2")
    lab.skip_to_end("magnetisation.band").click_button("Open…")
    lab.wait_for_text("Drop a trajectory")


def test_run_all_cells_completes_every_display(tmp_path, open_tab):
    sources = [CELL_SOURCES["explore"], "explorer.wait()\nexplorer.show('posterior', 'phi')"]
    with serve_notebook(tmp_path, sources) as server:
        tab = open_tab(server.url, size=(1700, 1900))
        tab.wait_for_text(KERNEL_IDLE_TEXT)
        tab.page.get_by_role("menuitem", name="Run", exact=True).click()
        tab.page.get_by_text("Run All Cells", exact=True).click()
        tab.wait_for_molecule()
        has_band_script = "Bokeh.documents.map((each) => each.get_model_by_name('phi.band')?.data.y.length > 0)"
        tab.wait_until(lambda: tab.page.evaluate(has_band_script).count(True) == 2)
        assert tab.page.get_by_title("data of phi").count() == 2
        tab.page.close()
