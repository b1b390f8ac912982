"""The file dialog's fields, with files as users have them."""

import numpy as np
import pytest

import engine
from engine.core.constants import KJ_PER_KCAL
from tests.support.examples import load_example_frames
from tests.support.input_files import list_symbols, save_with_times, write_colvar, write_xyz

KT_AT_300_K = 2.494339


@pytest.fixture
def replica_tab(open_tab, server, training, tmp_path):
    """The dialog with two replicas whose files have the same names. Their biases are 0 and 0.5."""
    paths = []
    for replica in (0, 1):
        directory = tmp_path / str(replica)
        directory.mkdir()
        paths.append(save_with_times(directory / "traj.xtc", training[100 * replica :][:40], np.arange(1.0, 41)))
        paths.append(write_colvar(directory / "COLVAR", np.arange(41), **{"opes.bias": np.full(41, 0.5 * replica)}))
    training[0].save(str(tmp_path / "top.pdb"))
    tab = open_tab(server.url)
    tab.upload_files(*paths, tmp_path / "top.pdb")
    tab.page.get_by_placeholder("no weights").fill("opes.bias")
    return tab


def submit_and_read_alert(tab):
    tab.click_button("Open")
    alert = tab.page.get_by_role("alert")
    text = alert.inner_text()
    alert.click()
    alert.wait_for(state="hidden")
    return text


def download_potential_header(tab, output_directory):
    return tab.download_file(tab.page.get_by_title("data of potential"), output_directory).read_text().splitlines()[0]


def test_errors_name_fields_by_label_and_typed_options_by_flag(replica_tab):
    message = submit_and_read_alert(replica_tab)
    for label in ("Bias unit", "Bias temperature (K)"):
        assert f"“{label}”" in message
        assert replica_tab.page.locator(".file-dialog").get_by_text(label, exact=True).is_visible()
    assert "--" not in message
    assert "`" not in message
    replica_tab.page.get_by_placeholder("such as --element").fill("--length-unit -1")
    assert submit_and_read_alert(replica_tab).startswith("--length-unit must be a positive number")


def test_replicas_of_same_name_keep_their_own_bias(replica_tab, tmp_path):
    tab = replica_tab
    submit_and_read_alert(tab)
    tab.page.locator(".file-dialog .temperature input").fill("300")
    tab.page.get_by_placeholder("start").fill("11")
    tab.select_option("bias-unit", "kcal/mol")
    tab.click_button("Open")
    tab.wait_for_text("60 of 60 frames")
    dataset = engine.load(tab.wait_for_molecule().skip_to_end().download_file("Save run", tmp_path)).data
    assert dataset.segments.tolist() == [0] * 30 + [1] * 30
    log_weight_difference = np.log(dataset.weights[-1] / dataset.weights[0])
    np.testing.assert_allclose(log_weight_difference, 0.5 * KJ_PER_KCAL / KT_AT_300_K, rtol=1e-5)


def test_liquid_potential_is_in_kt_until_temperature_is_entered(open_tab, server, tmp_path):
    water = load_example_frames("water", "training")[:5]
    comment = 'Lattice="14.546 0 0 0 14.546 0 0 0 14.546"'
    tab = open_tab(server.url)
    tab.upload_files(write_xyz(tmp_path / "water.xyz", list_symbols(water), water.xyz, comment))
    tab.click_button("Open")
    tab.wait_for_text("Pair potential")
    tab.skip_to_end("potential.band")
    assert "(kT)" in download_potential_header(tab, tmp_path)
    expected = KT_AT_300_K * np.array(tab.get_column("potential.prediction", "y"))
    field = tab.page.locator(".temperature input:visible")
    field.fill("300")
    field.press("Enter")
    tab.wait_until(
        lambda: np.allclose(tab.get_column("potential.prediction", "y") or 0, expected, rtol=1e-3, atol=1e-3)
    )
    header = download_potential_header(tab, tmp_path)
    assert "(kJ/mol)" in header
    assert "(kT)" not in header
