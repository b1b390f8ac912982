import pickle

import numpy as np
import pytest

import engine
from engine.core.stopping import StopCode


def test_evidence_criterion_gives_converged_code(run):
    assert run.stop_reason.code is StopCode.CONVERGED


def test_kernel_limit_gives_limit_reached_code(frames):
    run = engine.fit(frames, max_kernels=0)
    assert run.stop_reason.code is StopCode.LIMIT_REACHED
    assert run.info()["kernels"] == 0


def test_unpickled_model_sampler_gives_identical_refit(run):
    sampler = run.estimator.create_model_sampler(run.model)
    weights = np.random.default_rng(1).standard_exponential(run.data.frame_count)
    expected = sampler.refit_model(slice(None), weights, np.random.default_rng(0))
    actual = pickle.loads(pickle.dumps(sampler)).refit_model(slice(None), weights, np.random.default_rng(0))
    np.testing.assert_array_equal(actual.potential.coefficients, expected.potential.coefficients)
    np.testing.assert_array_equal(actual.linear_map.coefficients, expected.linear_map.coefficients)


@pytest.mark.parametrize("axes", [(0, 1), (1, 2)])
def test_posterior_plane_is_centered_on_weighted_training_points(training, axes):
    frames = training[:40]
    run = engine.fit(frames, dimensions=3, max_kernels=0, log_weights=np.linspace(0, 3, len(frames)))
    mass = run.model.compute_posterior_plane(axes)
    cell_centers = (np.arange(len(mass)) + 0.5) / len(mass)
    centroid = np.array([mass.sum(axis=1), mass.sum(axis=0)]) @ cell_centers / mass.sum()
    expected = np.average(run.history[-1].points[:, axes], axis=0, weights=run.data.weights)
    np.testing.assert_allclose(centroid, expected, atol=0.005)
