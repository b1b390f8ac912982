import numpy as np
import pytest

from tests.support.browser import open_checked_tabs

FIELD_COUNT = 41
SITE_COUNT = 64
MAGNETIZATION_AT_FIELD_2 = 0.815


@pytest.fixture(scope="module")
def finished_tab(browser, server):
    with open_checked_tabs(browser) as open_tab:
        tab = open_tab(server.get_example_url("ising"))
        tab.wait_until(lambda: tab.get_column("magnetisation.prediction", "x"))
        tab.click_button("Skip to end")
        tab.wait_for_text(f"Field {FIELD_COUNT} of {FIELD_COUNT}")
        tab.wait_for_text("relative entropy")
        yield tab


def test_magnetization_matches_exact_solution(finished_tab):
    expected = finished_tab.get_column("magnetisation.reference", "y")
    assert len(expected) == FIELD_COUNT
    np.testing.assert_allclose(finished_tab.get_column("magnetisation.prediction", "y"), expected, atol=0.12)


def test_click_on_magnetization_selects_field(finished_tab):
    tab = finished_tab
    tab.click_plot("magnetisation", 2, 0.5)
    tab.wait_until(lambda: tab.get_column("magnetisation.selected", "x") == [2])
    long_range_correlation = tab.get_column("correlation.prediction", "y")[-1]
    assert long_range_correlation == pytest.approx(MAGNETIZATION_AT_FIELD_2**2, abs=0.1)


def test_click_on_training_data_selects_row(finished_tab):
    tab = finished_tab
    tab.click_plot("configurations", 30, 7)
    tab.wait_until(lambda: min(tab.get_column("configurations.outline", "y")) == 6.5)
    (training_pixels,) = tab.get_column("configurations.spins", "image")
    (sample_pixels,) = tab.get_column("sample.spins", "image")
    assert list(sample_pixels)[:SITE_COUNT] == list(training_pixels)[6 * SITE_COUNT : 7 * SITE_COUNT]


def test_other_example_replaces_partial_sweep(open_tab, server):
    tab = open_tab(server.get_example_url("ising"))
    tab.wait_until(lambda: 2 <= len(tab.get_column("magnetisation.prediction", "x")) < FIELD_COUNT)
    tab.select_option("examples", "Alanine dipeptide")
    tab.wait_for_first_molecule()
