"""The view of adaptive refinement: its replay, its 3D view, and the server that it runs on."""

from pathlib import Path

import mdtraj as md
import numpy as np
import pytest

import engine
from explorer.session.downloads import CHUNK_SIZE
from tests.support.molecules import compute_distance_matrices, create_ethylbenzene
from tests.support.servers import serve_explorer, serve_panel_script


def compute_band_area(tab):
    lower, reversed_upper = np.split(np.array(tab.get_column("phi.band", "y")), 2)
    return (reversed_upper[::-1] - lower).sum()


def pause_replay(tab):
    tab.click_button("Pause")
    tab.page.get_by_role("button", name="Start").wait_for()


def test_playback_controls_move_through_history(tab, run):
    tab.wait_until(lambda: tab.count_kernels() >= 1)
    tab.skip_to_end()
    assert tab.count_kernels() == run.info()["kernels"]

    tab.page.locator(".noUi-handle").press("Home")
    tab.wait_until(lambda: tab.count_kernels() == 0)
    tab.click_button("Step")
    tab.wait_until(lambda: tab.count_kernels() == 1)
    assert tab.get_column("phi.band", "y") == []

    tab.click_button("Start")
    tab.wait_until(lambda: tab.count_kernels() >= 2)
    pause_replay(tab)
    kernel_count = tab.count_kernels()
    tab.page.wait_for_timeout(1500)
    assert tab.count_kernels() == kernel_count

    tab.click_button("Stop")
    tab.wait_for_text(f"Kernel {kernel_count} of {kernel_count}")
    tab.wait_until(lambda: tab.get_column("phi.band", "y"))


def test_samples_and_nearest_frame_are_overlaid(open_tab, server, training):
    tab = open_tab(server.get_example_url()).wait_for_first_molecule()
    pause_replay(tab)
    tab.click_button("Draws")
    tab.click_button("Nearest")
    tab.wait_until(lambda: len(tab.get_positions("samples")) == 6 and tab.get_positions("nearest"))
    frame_number = int(tab.page.locator(".readout b").last.inner_text().replace(",", ""))
    heavy_atoms = training.topology.select("mass > 2")
    np.testing.assert_allclose(
        compute_distance_matrices(tab.get_positions("nearest")[0][None, heavy_atoms]),
        compute_distance_matrices(training.xyz[frame_number - 1][None, heavy_atoms]),
        atol=1e-4,
    )
    tab.click_button("Draws")
    tab.wait_until(lambda: not tab.get_positions("samples"))


def test_updates_preserve_camera_and_zoom(tab):
    def get_view_state():
        return tab.get_camera_orientation(), tab.get_x_range("potential"), tab.get_x_range("rg")

    def zoom_plot(plot_name, x, y):
        tab.page.mouse.move(*tab.get_pixel(plot_name, x, y))
        initial_range = tab.get_x_range(plot_name)
        tab.page.mouse.wheel(0, -300)
        tab.wait_until(lambda: tab.get_x_range(plot_name) != initial_range)

    box = tab.viewport.bounding_box()
    center_x = box["x"] + box["width"] / 2
    center_y = box["y"] + box["height"] / 2
    initial_orientation = tab.get_camera_orientation()
    tab.drag_mouse((center_x, center_y), (center_x + 80, center_y + 30))
    tab.wait_until(lambda: not np.allclose(tab.get_camera_orientation(), initial_orientation, atol=0.1))
    zoom_plot("potential", 0.5, 0.5)
    zoom_plot("rg", 0.24, 10)
    expected_state = get_view_state()
    tab.skip_to_end()
    assert get_view_state() == expected_state


def test_more_frames_narrow_band(tab, tmp_path):
    initial_area = compute_band_area(tab.skip_to_end())
    tab.select_option("frames", "1,000")
    tab.wait_for_text("1,000 of 1,000 frames")
    tab.wait_until(lambda: compute_band_area(tab) not in (0, initial_area))
    assert compute_band_area(tab) < 0.7 * initial_area
    assert "250 held-out frames" in tab.page.locator(".sample-check").inner_text()
    assert engine.info(tab.download_file("Save run", tmp_path))["frames"] == 1000


def test_one_and_three_dimensions_can_be_clicked_without_scrolling(open_tab, server):
    tab = open_tab(f"{server.get_example_url()}&frames=50").wait_for_molecule().skip_to_end()

    def check_dimensions(dimensions, x):
        previous_points = tab.get_column("posterior.frames", "x")
        tab.select_option("dimensions", str(dimensions))
        tab.wait_until(lambda: tab.get_column("posterior.frames", "x") != previous_points)
        tab.skip_to_end().click_plot("potential", x, 0.5)
        tab.wait_until(lambda: tab.get_marker("gain")[0] == pytest.approx(x, abs=0.01))
        page_size = tab.page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
        assert page_size == [1440, 900]

    check_dimensions(1, x=0.7)
    check_dimensions(3, x=0.3)


def test_concurrent_tabs_have_independent_workers(open_tab):
    with serve_explorer() as server:
        listening_sockets = [each for each in server.process.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening_sockets} == {"127.0.0.1"}
        (first_worker,) = server.process.children()
        first_tab = open_tab(server.url)
        second_tab = open_tab(server.url)
        for tab in (first_tab, second_tab):
            tab.wait_for_text("Lessons")
        for tab in (first_tab, second_tab):
            tab.select_option("examples", "Alanine dipeptide")
            tab.wait_for_first_molecule().click_button("Pause")
            tab.click_button("Open…")
            tab.wait_for_text("Drop a trajectory")
            tab.click_button("Open…")
        first_positions = first_tab.wait_for_molecule().get_positions()[0]
        second_positions = second_tab.wait_for_molecule().get_positions()[0]
        first_tab.click_plot("potential", 0.8, 0.7)
        first_tab.wait_until(lambda: not np.allclose(first_tab.get_positions()[0], first_positions))
        np.testing.assert_array_equal(second_tab.get_positions()[0], second_positions)

        first_tab.page.close()
        second_tab.wait_until(lambda: not first_worker.is_running())
        # Sessions are destroyed asynchronously. A leaked worker makes this time out.
        second_tab.wait_until(lambda: len(server.process.children()) == 1)
        (second_worker,) = server.process.children()
        second_worker.kill()
        assert "ended unexpectedly" in second_tab.page.get_by_role("alert").inner_text()


def test_served_run_shows_file_name_as_text(open_tab, tmp_path):
    frames_path = tmp_path / "<img src=x onerror=alert(1)>.pdb"
    create_ethylbenzene().save(str(frames_path))
    engine.fit(frames_path, out=tmp_path / "fit.grain")
    with serve_explorer(tmp_path / "fit.grain") as server:
        tab = open_tab(server.url).wait_for_molecule().skip_to_end("rg.band")
        tab.wait_for_text(frames_path.name)
        assert tab.get_positions()[0].shape == (8, 3)
        tab.page.close()


def test_panel_serve_runs_app_script(open_tab):
    script_path = Path(__file__).parents[2] / "apps" / "grainscope_app.py"
    with serve_panel_script(script_path) as server:
        tab = open_tab(server.get_example_url()).wait_for_molecule()
        tab.wait_until(lambda: tab.count_kernels() >= 2)
        tab.page.close()


def test_relaxed_chain_has_cartoon_with_dssp_helices(open_tab, server):
    tab = open_tab(server.get_example_url()).wait_for_first_molecule()
    tab.select_option("examples", "Alanine-15")
    tab.wait_for_text("162 atoms")
    tab.wait_until(lambda: [len(positions) for positions in tab.get_positions()] == [162])
    tab.click_button("Relax")
    tab.wait_for_text("relaxed")
    structure = md.Trajectory(tab.get_positions()[0], md.load(f"{engine.example('ala15')}.pdb").topology)
    ngl_codes = tab.viewport.evaluate("""viewport => {
        const codes = []
        viewport.stage.compList[0].structure.eachResidue((residue) => codes.push(residue.sstruc))
        return codes
    }""")
    assert [code == "h" for code in ngl_codes] == (md.compute_dssp(structure)[0] == "H").tolist()


def test_run_of_several_chunks_downloads_completely(open_tab, server, training, tmp_path):
    run_path = tmp_path / "large.grain"
    engine.fit(np.tile(training.xyz, (20, 1, 1)), top=training, frames=20_000, max_kernels=2).save(run_path)
    tab = open_tab(f"{server.url}?token={server.token}")
    tab.click_button("Open…")
    tab.page.get_by_placeholder("paths on this machine").fill(str(run_path))
    tab.click_button("Open")
    content = tab.wait_for_molecule().wait_for_last_step().download_file("Save run", tmp_path).read_bytes()
    assert len(content) > 2 * CHUNK_SIZE
    assert content == run_path.read_bytes()
