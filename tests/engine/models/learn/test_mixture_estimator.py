import numpy as np
import pytest

import engine
from engine import InputError
from engine.core.stopping import StopCode
from tests.support.run_assertions import assert_same_run


@pytest.fixture(scope="module", params=range(4))
def seeded_run(request):
    return engine.learn("two-gaussians", seed=request.param)


def test_mixture_starts_with_one_component(seeded_run):
    assert len(seeded_run.history[0].model.weights) == 1


def test_mixture_recovers_both_modes(seeded_run):
    mixture = seeded_run.model.mixture
    np.testing.assert_allclose(mixture.weights, 0.5, atol=0.02)
    np.testing.assert_allclose(mixture.means, [[-0.5, 0.5], [0.5, -0.5]], atol=0.005)
    np.testing.assert_allclose(mixture.covariances, [np.diag([1e-3, 5e-4]), np.diag([3e-3, 1e-3])], atol=1e-5)
    assert seeded_run.stop_reason.code is StopCode.CONVERGED


def test_interrupted_run_has_no_band(seeded_run):
    with pytest.raises(InputError, match="a missing mode"):
        seeded_run.with_history(seeded_run.history[:3]).bands("x1")


def test_refit_arguments_reproduce_run(seeded_run):
    data, options = seeded_run.estimator.get_refit_arguments()
    assert_same_run(engine.fit(data, model="mixture", **options), seeded_run)
