import pickle
from dataclasses import replace

import mdtraj as md
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.transform import Rotation

import engine
from benchmarks import scores
from engine.analysis.interpretation import LatentInterpretation
from engine.core.stopping import StopCode
from engine.geometry.dihedrals import find_named_dihedrals
from tests.support.commands import run_command
from tests.support.examples import load_example_frames
from tests.support.molecules import create_ethylbenzene
from tests.support.run_assertions import assert_same_run

MIN_POPULATED_DENSITY = 0.002


@pytest.fixture(scope="module")
def vae_run(training):
    return engine.fit(training, model="vae", frames=200)


@pytest.fixture(scope="module")
def samples(vae_run):
    return vae_run.sample(10_000)


@pytest.fixture(scope="module")
def reference_psi_density(vae_run, reference):
    histogram = vae_run.estimator.get_measured_dataset(vae_run.history).create_histogram("psi")
    return histogram.compute_density(vae_run.estimator.measure_reference(reference))


@pytest.fixture(scope="module")
def published_run(training):
    return engine.fit(training, model="vae", preset="published", frames=100, epochs=100)


def compute_psi(frames):
    _, angles = md.compute_psi(frames)
    return angles[:, 0]


def test_samples_match_independent_simulation(samples, reference):
    actual = scores.compute_scores(samples[::20], reference[::10])
    actual |= scores.compute_structural_scores(samples, reference)
    assert actual["rama_js"] < 0.06
    assert actual["valid"] >= 0.99
    assert actual["excess_kt"] < 2


def test_samples_are_as_far_from_training_frames_as_independent_frames(vae_run, samples, reference):
    sample_distance = np.median(scores.compute_nearest_rmsds(samples[:200], vae_run.data.frames))
    reference_distance = np.median(scores.compute_nearest_rmsds(reference[:200], vae_run.data.frames))
    assert 0.85 < sample_distance / reference_distance < 1.2


def test_elbo_criterion_gives_converged_code(vae_run):
    assert vae_run.stop_reason.code is StopCode.CONVERGED


def test_ard_prunes_majority_of_decoder_weights(vae_run):
    assert vae_run.history[0].model.pruned_weight_fraction < 0.5 < vae_run.info()["weights_switched_off"]


def test_latent_variables_are_explained_by_phi_and_psi(vae_run):
    measured_dataset = vae_run.estimator.get_measured_dataset(vae_run.history)
    explained_variances = LatentInterpretation(vae_run.latent_space, measured_dataset).explained_variances
    assert explained_variances["φ ALA2"].max() > 0.8
    assert explained_variances["ψ ALA2"].max() > 0.8
    assert explained_variances["ω ALA2"].max() < 0.2


def test_phi_label_matches_mdtraj_quartet(vae_run):
    (expected,), _ = md.compute_phi(vae_run.data.frames)
    np.testing.assert_array_equal(find_named_dihedrals(vae_run.data.frames[0])["φ ALA2"], expected)


@given(seed=st.integers(0, 1000))
def test_encoding_is_invariant_under_rigid_motion(vae_run, seed):
    positions = vae_run.data.frames.xyz[:5] @ Rotation.random(rng=seed).as_matrix() + seed / 200
    np.testing.assert_allclose(vae_run.encode(positions), vae_run.history[-1].points[:5], atol=1e-3)


def test_chain_samples_match_training_frames():
    frames = load_example_frames("ala15", "training")
    actual = scores.compute_structural_scores(engine.fit(frames, model="vae").sample(600), frames)
    assert actual["valid"] >= 0.95
    assert actual["rg_w1"] < 0.25
    assert actual["rama_js"] < 0.08


@pytest.mark.parametrize("dimensions", [1, 2, 6])
def test_non_peptide_dihedral_distribution_is_reproduced(dimensions):
    frames = create_ethylbenzene(150)
    samples = engine.fit(frames, model="vae", dimensions=dimensions).sample(2_000)
    quartets = [[1, 0, 6, 7]]
    actual = md.compute_dihedrals(samples, quartets).ravel()
    expected = md.compute_dihedrals(frames, quartets).ravel()
    assert stats.wasserstein_distance(actual, expected) < 0.12


def test_frame_weights_shift_basin_populations(reference):
    frames = reference[::10]
    is_alpha = np.abs(np.degrees(compute_psi(frames)) + 35) < 85
    weights = np.where(is_alpha, 5.0, 1.0)
    alpha_population, *_ = engine.fit(frames, model="vae", log_weights=np.log(weights)).bands("basins").estimate
    assert alpha_population == pytest.approx(np.average(is_alpha, weights=weights), abs=0.04)


def test_refitted_global_decoder_band_covers_reference(training, reference_psi_density):
    """Only the global decoder's bands come from refits of the autoencoder."""
    run = engine.fit(training, model="vae", frames=200, decoder="global")
    band = run.bands("psi")
    is_covered = (band.lower <= reference_psi_density) & (reference_psi_density <= band.upper)
    assert is_covered[reference_psi_density > MIN_POPULATED_DENSITY].mean() > 0.75


def test_laplace_band_has_positive_width(vae_run, reference_psi_density):
    band = vae_run.bands("psi", posterior="laplace")
    assert (band.upper > band.lower)[reference_psi_density > MIN_POPULATED_DENSITY].all()


def test_unpickled_model_sampler_gives_identical_refit(vae_run):
    sampler = vae_run.estimator.create_model_sampler(vae_run.model)
    weights = np.random.default_rng(1).standard_exponential(vae_run.data.frame_count)
    actual = pickle.loads(pickle.dumps(sampler)).refit_model(slice(None), weights, np.random.default_rng(0))
    expected = sampler.refit_model(slice(None), weights, np.random.default_rng(0))
    np.testing.assert_array_equal(actual.prior.means, expected.prior.means)
    np.testing.assert_array_equal(actual.noise_model.coefficients, expected.noise_model.coefficients)


def test_gibbs_sampler_matches_ancestral_sampler(vae_run):
    def sample_global_decoder(sampler):
        settings = replace(vae_run.settings, sampler=sampler)
        estimator = replace(vae_run.estimator, settings=settings, principal_components=None)
        return compute_psi(replace(vae_run, estimator=estimator).sample(6_000))

    actual = sample_global_decoder("gibbs")
    expected = sample_global_decoder("ancestral")
    assert 0 < stats.ks_2samp(actual, expected).statistic < 0.035


def test_published_preset_has_thesis_architecture(published_run):
    model = published_run.model.feature_model
    assert [matrix.shape for matrix in model.decoder.weights] == [(2, 100), (100, 100), (100, 50), (50, 66)]
    assert [matrix.shape for matrix in model.encoder.network.weights] == [(66, 50), (50, 100), (100, 100), (100, 4)]


def test_published_preset_has_thesis_settings(published_run):
    assert published_run.info()["coordinates"] == "cartesian"
    assert published_run.settings.learning_rate == 1e-3


def test_epochs_determine_step_count(published_run):
    assert published_run.info()["steps"] == 200
    assert published_run.stop_reason.code is StopCode.COMPLETED


def test_published_preset_increases_elbo(published_run):
    assert published_run.history[-1].elbo > published_run.history[0].elbo + 5


def test_published_preset_samples_are_finite(published_run):
    assert np.isfinite(published_run.sample(10).xyz).all()


def test_diverged_fit_keeps_previous_checkpoint(training):
    run = engine.fit(training, model="vae", frames=100, learning_rate=1e4)
    assert run.stop_reason.code is StopCode.DIVERGED
    assert scores.compute_valid_fraction(run.sample(50), training) > 0.9


def test_command_matches_python_fit_under_no_grad(tmp_path):
    path = tmp_path / "fit"
    result = run_command("fit", engine.example("ala2"), "--model", "vae", "--frames", 80, "--out", path)
    assert result.returncode == 0, result.stderr
    with torch.no_grad():
        assert_same_run(engine.load(path), engine.fit(engine.example("ala2"), model="vae", frames=80))
