import numpy as np
import pytest

import engine
from tests.support.water_runs import KT_AT_300_K, compute_rms, fit_water, load_reference_curve

REFERENCE_RDF_BINS = (0, 0.725, 145)


@pytest.fixture(scope="module")
def rdf_band(water_run):
    return water_run.bands("rdf", bins=REFERENCE_RDF_BINS)


@pytest.fixture(scope="module")
def hundred_frame_run(water):
    return engine.fit(water, model="liquid", temperature=300)


def test_rdf_is_more_accurate_than_that_of_the_training_frames(rdf_band):
    expected = load_reference_curve("rdf")
    assert compute_rms(rdf_band.estimate - expected) < min(0.04, compute_rms(rdf_band.observed - expected))


def test_first_rdf_peak_matches_the_reference(rdf_band):
    assert rdf_band.estimate.max() == pytest.approx(load_reference_curve("rdf").max(), rel=0.03)


def test_rdf_band_covers_the_reference(rdf_band):
    expected = load_reference_curve("rdf")
    is_covered = (rdf_band.lower < expected) & (expected < rdf_band.upper)
    assert is_covered[expected > 0.3].mean() > 0.75


def test_adf_matches_the_reference(water_run):
    assert compute_rms(water_run.bands("adf").estimate - load_reference_curve("adf")) < 2e-4


@pytest.mark.parametrize("observable", ["rdf", "adf", "potential"])
def test_more_frames_narrow_the_band(water_run, hundred_frame_run, observable):
    def compute_median_width(run):
        band = run.bands(observable)
        return np.median(band.upper - band.lower)

    assert compute_median_width(hundred_frame_run) < 0.7 * compute_median_width(water_run)


def test_potential_is_in_kt_without_a_temperature(water_run):
    band = fit_water().bands("potential")
    molar_band = water_run.bands("potential")
    assert band.quantity.unit == "kT"
    assert molar_band.quantity.unit == "kJ/mol"
    np.testing.assert_allclose(band.estimate, molar_band.estimate / KT_AT_300_K, atol=1e-6)
