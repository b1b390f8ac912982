from dataclasses import replace

import numpy as np
import pytest

from engine import InputError
from engine.simulation.ising import IsingRing
from tests.support.ising_runs import FIELDS, fit_sweep


def test_magnetization_matches_the_transfer_matrix():
    expected = [IsingRing(field).magnetization for field in FIELDS]
    band = fit_sweep().bands("magnetisation", 0.99)
    np.testing.assert_allclose(band.estimate, expected, atol=0.035)
    assert ((band.lower < expected) & (expected < band.upper)).all()


def test_correlations_match_the_transfer_matrix():
    expected = IsingRing().compute_correlations(range(1, 17))
    np.testing.assert_allclose(fit_sweep().bands("correlation").estimate, expected, atol=0.03)


def test_baseline_magnetization_saturates_at_one_half():
    assert -0.5 < fit_sweep().predictor.get_baseline("magnetisation", field=-2).item() < -0.35


@pytest.mark.parametrize("observable", ["magnetisation", "correlation"])
def test_baseline_has_the_positions_of_the_band(observable):
    assert fit_sweep().predictor.get_baseline(observable).shape == fit_sweep().bands(observable).position.shape


def test_american_spelling_gives_the_same_band():
    np.testing.assert_array_equal(fit_sweep().bands("magnetization").upper, fit_sweep().bands("magnetisation").upper)


def test_field_selects_one_point_of_the_magnetization():
    band = fit_sweep().bands("magnetisation", field=1)
    assert band.position.tolist() == [1]
    assert band.estimate.item() == fit_sweep().bands("magnetisation").estimate[FIELDS.index(1)]


def test_partial_history_predicts_only_its_fields():
    run = fit_sweep().with_history(fit_sweep().history[:2])
    assert run.bands("magnetisation").position.tolist() == FIELDS[:2]


def test_unfitted_field_raises_input_error():
    with pytest.raises(InputError, match=r"`field=0\.7`\. The nearest fitted field is 1\."):
        fit_sweep().bands("correlation", field=0.7)


def test_missing_laplace_draws_raise_input_error():
    run = fit_sweep().with_history([replace(fit, laplace_draws=None) for fit in fit_sweep().history])
    with pytest.raises(InputError, match="no draws for `posterior=laplace`"):
        run.bands("magnetisation", posterior="laplace")
