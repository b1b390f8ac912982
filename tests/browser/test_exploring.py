"""Lassos, uploaded files, comparisons and exported pages."""

import csv

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.simulation.alanine import build_capped_alanine
from tests.support.commands import run_command
from tests.support.molecules import compute_distance_matrices, wrap_into_box

DIHEDRAL_BIN_WIDTH = 10
# The time for a new drag mode to reach the plots.
MODE_CHANGE_DELAY_MS = 500


def test_lasso_selects_same_frames_in_all_plots(tab, run, tmp_path):
    phi = np.degrees(md.compute_phi(run.data.frames)[1][:, 0])
    psi = np.degrees(md.compute_psi(run.data.frames)[1][:, 0])
    is_inside = (phi > -175) & (phi < -5) & (psi > -110) & (psi < 10)
    tab.skip_to_end().click_button("Lasso")
    tab.page.wait_for_timeout(MODE_CHANGE_DELAY_MS)
    tab.draw_lasso("ramachandran-prediction", left=-175, right=-5, bottom=-110, top=10)
    tab.wait_for_text(f"{is_inside.sum()} selected")
    expected_x = run.latent_space.points[is_inside, 0]
    np.testing.assert_allclose(tab.get_column("posterior.selected", "x"), expected_x, atol=1e-5)
    assert sum(tab.get_column("phi.selected", "top")) * DIHEDRAL_BIN_WIDTH == pytest.approx(is_inside.mean())

    saved_frames = md.load(tab.download_file("Save selected", tmp_path))
    np.testing.assert_allclose(
        compute_distance_matrices(saved_frames.xyz),
        compute_distance_matrices(run.data.frames.xyz[is_inside]),
        atol=3e-4,
    )

    tab.draw_lasso("psi", left=20, right=100, bottom=0.002, top=0.008)
    tab.wait_for_text(f"{((psi > 20) & (psi < 100)).sum()} selected")


def test_drag_in_pan_mode_moves_zoomed_plot(tab):
    tab.click_button("Pan")
    tab.page.mouse.move(*tab.get_pixel("potential", 0.5, 0.5))
    tab.page.mouse.wheel(0, -300)
    tab.wait_until(lambda: tab.get_x_range("potential") != [0, 1])
    zoomed_start, _ = tab.get_x_range("potential")
    tab.page.wait_for_timeout(MODE_CHANGE_DELAY_MS)
    tab.drag_mouse(tab.get_pixel("potential", 0.5, 0.5), tab.get_pixel("potential", 0.6, 0.5))
    tab.wait_until(lambda: tab.get_x_range("potential")[0] < zoomed_start - 0.05)


def test_uploaded_table_weights_and_colors_frames(open_tab, server, training, tmp_path):
    tab = open_tab(server.url)
    topology_path = tmp_path / "Début.GRO"
    wrap_into_box(training[:1]).save_gro(str(topology_path))
    wrap_into_box(training[:60]).save(str(tmp_path / "plain.xtc"))
    trajectory_path = (tmp_path / "plain.xtc").rename(tmp_path / "mes données.xtc")
    table_path = tmp_path / "table.csv"
    table_path.write_text("w;=<b>own</b>\n" + "".join(f"0,{index % 2};{index}\n" for index in range(60)))
    tab.upload_files(topology_path, trajectory_path, table_path)

    tab.page.get_by_placeholder("no weights").press_sequentially("absent")
    tab.click_button("Open")
    assert "no single column 'absent'" in tab.page.get_by_role("alert").inner_text()
    tab.page.get_by_role("alert").click()
    tab.page.get_by_placeholder("no weights").fill("w")
    tab.click_button("Open")
    tab.wait_for_text("Made split molecules whole")
    tab.wait_for_text("Frames are weighted")

    variable = "your =<b>own</b>"
    tab.wait_for_molecule().skip_to_end().select_option("colour", variable)
    tab.wait_until(lambda: len(set(tab.get_column("posterior.frames", "color"))) > 50)
    csv_path = tab.download_file(tab.page.get_by_title("Download the data of posterior"), tmp_path)
    rows = csv.DictReader(csv_path.read_text(encoding="utf-8").splitlines())
    assert [float(row[variable]) for row in rows] == list(range(60))


def test_compare_reopen_and_extend_run(tab, run_path, run, reference, tmp_path):
    tab.skip_to_end().select_option("compare", "Keep these bands")
    tab.select_option("frames", "50")
    tab.wait_for_text("50 of 1,000 frames")
    np.testing.assert_allclose(tab.get_column("psi.comparison", "y"), run.bands("psi").estimate, rtol=1e-5)
    tab.select_option("compare", "Drop the compared run")
    tab.wait_until(lambda: not tab.get_column("psi.comparison", "y"))

    tab.upload_files(run_path)
    tab.click_button("Compare with this run")
    tab.wait_until(lambda: tab.get_column("psi.comparison", "y"))
    tab.click_button("Open…")
    tab.click_button("Open")
    tab.wait_for_text("200 of 1,000 frames")
    tab.wait_for_last_step()

    reference[:30].save(str(tmp_path / "more.dcd"))
    tab.click_button("Open…")
    tab.page.get_by_placeholder("paths on this machine").fill(str(tmp_path / "more.dcd"))
    tab.click_button("Add to this run")
    tab.wait_for_text("230 of 1,030 frames")


def test_residue_select_restricts_dihedrals(open_tab, server, tmp_path, rng):
    frames = md.join([build_capped_alanine(3, *rng.normal([-100, 130], 15)) for _ in range(30)])
    frames.xyz += rng.normal(0, 0.002, frames.xyz.shape)
    run = engine.fit(frames, max_kernels=1, out=tmp_path / "fit.grain")
    tab = open_tab(server.url)
    tab.upload_files(tmp_path / "fit.grain")
    tab.click_button("Open")
    tab.wait_for_molecule().skip_to_end()
    assert len(tab.get_column("ramachandran-data.frames", "x")) == 90
    tab.select_option("residue", "ALA4")
    tab.wait_until(
        lambda: len(tab.get_column("ramachandran-data.frames", "x")) == 30 and tab.get_column("phi.band", "y")
    )
    expected_estimate = run.bands("phi", residue="ALA4").estimate
    np.testing.assert_allclose(tab.get_column("phi.prediction", "y"), expected_estimate, rtol=1e-5)


@pytest.mark.parametrize(
    ("example_name", "model_name", "observable"),
    [("water", "liquid", "rdf"), ("ising", "ising", "magnetisation")],
)
def test_exported_page_shows_file_name_as_text(open_tab, tmp_path, example_name, model_name, observable):
    example_path = engine.example(example_name)
    data_path = tmp_path / f"<img src=x onerror=alert(1)>{example_path.suffix}"
    data_path.write_bytes(example_path.read_bytes())
    options = {"top": f"{example_path}.pdb"} if model_name == "liquid" else {"ratio": 8}
    engine.fit(data_path, model=model_name, frames=10, out=tmp_path / "fit.grain", **options)
    result = run_command("export", tmp_path / "fit.grain", "--format", "html", "--out", tmp_path / "fit.html")
    assert result.returncode == 0, result.stderr
    tab = open_tab((tmp_path / "fit.html").as_uri())
    tab.wait_for_text(data_path.name)
    tab.wait_until(lambda: tab.get_column(f"{observable}.band", "y"))
    assert tab.page.locator("img").count() == 0
