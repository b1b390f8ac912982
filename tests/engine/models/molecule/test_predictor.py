import mdtraj as md
import numpy as np
import pytest

import engine


def compute_mean_width(band):
    return (band.upper - band.lower).mean()


@pytest.mark.parametrize("posterior", ["bootstrap", "laplace"])
def test_bands_are_nested_by_level(run, posterior):
    for name in run.observables:
        narrow, wide = (run.bands(name, level, posterior=posterior) for level in (0.5, 0.99))
        curves = [np.zeros_like(wide.lower), wide.lower, narrow.lower, narrow.estimate, narrow.upper, wide.upper]
        assert (np.diff(curves, axis=0) >= -1e-12).all()
        assert compute_mean_width(wide) > 2 * compute_mean_width(narrow) > 0


def test_estimate_matches_histogram_of_samples(run):
    _, phi = md.compute_phi(run.sample(100_000, seed=9))
    expected, _ = np.histogram(np.degrees(phi), 36, (-180, 180), density=True)
    np.testing.assert_allclose(run.bands("phi").estimate, expected, atol=4e-4)


@pytest.mark.parametrize("bins", [(5, 6, 4), (0.1, 0.4, 1)])
def test_empty_or_all_inclusive_bins_have_zero_width(run, bins):
    band = run.bands("rg", bins=bins)
    np.testing.assert_allclose([band.lower, band.upper], [band.observed] * 2, atol=1e-9)


@pytest.fixture(scope="module")
def subsample_width(training):
    return compute_mean_width(engine.fit(training[::10]).bands("phi"))


def test_band_narrows_with_independent_frames(training, subsample_width):
    assert compute_mean_width(engine.fit(training).bands("phi")) < 0.55 * subsample_width


def test_band_does_not_narrow_with_repeated_frames(training, subsample_width):
    repeated = training[np.repeat(np.arange(0, 1000, 10), 10)]
    assert compute_mean_width(engine.fit(repeated).bands("phi")) > 0.95 * subsample_width


def test_cancelled_posterior_does_not_change_later_band(run):
    def cancel(task, completed_count, total_count):
        raise KeyboardInterrupt

    uncached_run = run.with_history(run.history, run.stop_reason)
    with pytest.raises(KeyboardInterrupt):
        uncached_run.bands("phi", progress=cancel)
    np.testing.assert_array_equal(uncached_run.bands("phi").upper, run.bands("phi").upper)


def test_coverage_matches_level(reference, rng):
    is_covered = []
    for _ in range(12):
        run = engine.fit(reference[rng.integers(len(reference), size=150)])
        true_values = run.estimator.measure_reference(reference)
        for name in ("phi", "psi", "basins"):
            band = run.bands(name)
            truth = run.estimator.get_measured_dataset(run.history).create_histogram(name).compute_density(true_values)
            is_covered += ((band.lower <= truth) & (truth <= band.upper))[truth >= 0.02 * truth.sum()].tolist()
    assert 0.85 <= np.mean(is_covered) <= 0.97
