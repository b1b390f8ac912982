import mdtraj as md
import numpy as np
import pytest

import engine
from tests.support.backbone import compute_backbone_angles


@pytest.fixture(scope="module", params=["adaptive", "vae"])
def negative_phi_run(request, training):
    return engine.fit(training[compute_backbone_angles(training)[:, 0] < 0][:200], model=request.param)


def test_unvisited_basin_gets_no_sample(negative_phi_run):
    assert md.compute_phi(negative_phi_run.sample(20_000))[1].max() < 0


def test_band_of_unvisited_basin_allows_a_small_population(negative_phi_run):
    band = negative_phi_run.bands("basins")
    assert band.position[-1] == "phi>0"
    assert band.lower[-1] == band.estimate[-1] == 0
    assert 1 < band.upper[-1] * negative_phi_run.info()["effective_frames"] < 3


def test_basin_populations_equal_counts(run):
    band = run.bands("basins")
    np.testing.assert_allclose(band.estimate, band.observed, atol=0.015)


def test_preview_approaches_samples_during_refinement(run):
    def compute_alpha_fraction(step_count):
        psi = run.with_history(run.history[:step_count]).predictor.compute_preview()["psi"]
        return np.mean((psi > -120) & (psi < 50))

    expected = run.bands("basins").observed[0]
    assert abs(compute_alpha_fraction(1) - expected) > 0.1
    assert abs(compute_alpha_fraction(len(run.history)) - expected) < 0.03
