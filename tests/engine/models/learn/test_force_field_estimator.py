"""Learning a molecule from its force field, against quadrature and an independent simulation."""

import pickle
from typing import NamedTuple

import mdtraj as md
import numpy as np
import pytest
import torch
from scipy import integrate

import engine
from benchmarks import scores
from engine import InputError
from tests.support.molecules import create_topology
from tests.support.run_assertions import assert_same_run

BUTANE_FORCE_FIELD = """<ForceField>
<AtomTypes><Type name="c" class="c" element="C" mass="12"/></AtomTypes>
<Residues><Residue name="LIG">
  <Atom name="C0" type="c"/><Atom name="C1" type="c"/><Atom name="C2" type="c"/><Atom name="C3" type="c"/>
  <Bond from="0" to="1"/><Bond from="1" to="2"/><Bond from="2" to="3"/>
</Residue></Residues>
<HarmonicBondForce><Bond class1="c" class2="c" length="0.15" k="30000"/></HarmonicBondForce>
<HarmonicAngleForce><Angle class1="c" class2="c" class3="c" angle="2.1" k="120"/></HarmonicAngleForce>
<PeriodicTorsionForce><Proper class1="c" class2="c" class3="c" class4="c"
  periodicity1="3" phase1="0" k1="4" periodicity2="1" phase2="0.5" k2="2"/></PeriodicTorsionForce>
</ForceField>"""
KT = 0.00831446 * 330
REFERENCE_ALPHA_POPULATION = 0.16


class SampleScores(NamedTuple):
    ramachandran_divergence: float
    valid_fraction: float
    alpha_population: float


def score_samples(samples, reference):
    shape_scores = scores.compute_structural_scores(samples, reference)
    _, phi = md.compute_phi(samples)
    _, psi = md.compute_psi(samples)
    is_alpha = (phi < 0) & (np.degrees(psi) > -120) & (np.degrees(psi) < 50)
    return SampleScores(shape_scores["rama_js"], shape_scores["valid"], is_alpha.mean())


def compute_chirality_signs(frames):
    quartet = [frames.topology.select(f"resname ALA and name {name}").item() for name in ("N", "C", "CA", "CB")]
    return np.sign(md.compute_dihedrals(frames, [quartet]))


def integrate_function(function, low, high):
    integral, _ = integrate.quad(function, low, high)
    return integral


def integrate_dihedral_factor(low=-np.pi, high=np.pi):
    return integrate_function(
        lambda angle: np.exp(-(4 * (1 + np.cos(3 * angle)) + 2 * (1 + np.cos(angle - 0.5))) / KT), low, high
    )


@pytest.fixture(scope="module")
def butane_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("butane")
    (directory / "butane.xml").write_text(BUTANE_FORCE_FIELD)
    return directory


@pytest.fixture(scope="module")
def butane_run(butane_directory):
    positions = np.array([[0, 0.14, 0], [0.05, 0, 0], [0.2, 0, 0], [0.25, -0.14, 0.02]])
    structure = md.Trajectory(positions, create_topology("CCCC", [(0, 1), (1, 2), (2, 3)]))
    return engine.learn(structure, force_field=butane_directory / "butane.xml", rounds=4, out=butane_directory / "run")


@pytest.fixture(scope="module")
def butane_run_path(butane_run, butane_directory):
    return butane_directory / "run"


@pytest.fixture(scope="module")
def alanine_samples(alanine_run):
    return alanine_run.sample(10_000)


def test_butane_log_partition_function_matches_quadrature(butane_run):
    bond_factor = integrate_function(lambda r: r**2 * np.exp(-15_000 * (r - 0.15) ** 2 / KT), 0.05, 0.25)
    angle_factor = integrate_function(lambda angle: np.sin(angle) * np.exp(-60 * (angle - 2.1) ** 2 / KT), 0, np.pi)
    expected = np.log(bond_factor**3 * angle_factor**2 * integrate_dihedral_factor())
    assert butane_run.info()["log_z"] == pytest.approx(expected, abs=0.02)


def test_butane_gauche_population_matches_quadrature(butane_run):
    dihedrals = md.compute_dihedrals(butane_run.data.frames, [[0, 1, 2, 3]]).ravel()
    weights = np.exp(butane_run.predictor.compute_log_weights())
    population = np.average((dihedrals > 0) & (dihedrals < 2), weights=weights)
    assert population == pytest.approx(integrate_dihedral_factor(0, 2) / integrate_dihedral_factor(), abs=0.01)


def test_run_file_omits_force_field_directory(butane_run_path, butane_directory):
    assert str(butane_directory).encode() not in butane_run_path.read_bytes()
    assert engine.load(butane_run_path).settings.force_field == ("butane.xml",)


def test_resuming_requires_custom_force_field_files(butane_run_path):
    with pytest.raises(InputError, match="Give those files again"):
        engine.learn(butane_run_path, rounds=5)


def test_resuming_with_force_field_files_adds_round(butane_run, butane_run_path, butane_directory):
    resumed_run = engine.learn(butane_run_path, rounds=5, force_field=butane_directory / "butane.xml")
    assert len(resumed_run.history) == len(butane_run.history) + 1


def test_refit_does_not_open_stored_names_as_paths(butane_run_path, butane_directory, monkeypatch):
    monkeypatch.chdir(butane_directory)
    data, options = engine.load(butane_run_path).estimator.get_refit_arguments()
    with pytest.raises(InputError, match="Give those files again"):
        engine.fit(data, model="force-field", **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"force_field": "amber14-all.xml"}, "`force_field` cannot change"), ({"select": "all"}, "`select` does not")],
)
def test_resuming_rejects_changed_input(butane_run, options, message):
    with pytest.raises(InputError, match=message):
        engine.learn(butane_run, **options)


def test_dataset_follows_last_snapshot(butane_run):
    estimator = butane_run.estimator
    assert estimator.get_dataset(()) is estimator.dataset
    for history in (butane_run.history[:1], butane_run.history):
        dataset = estimator.get_dataset(history)
        assert dataset.frame_count == history[-1].sample.sample_count
        assert estimator.get_measured_dataset(history).dataset is dataset


def test_pickle_omits_sample_structures(butane_run):
    estimator = butane_run.estimator
    positions = estimator.get_dataset(butane_run.history).frames.xyz
    content = pickle.dumps(estimator)
    assert len(content) < positions.nbytes / 10
    np.testing.assert_array_equal(pickle.loads(content).get_dataset(butane_run.history).frames.xyz, positions)


def test_alanine_samples_match_reference_simulation(alanine_samples, reference):
    sample_scores = score_samples(alanine_samples, reference)
    assert sample_scores.ramachandran_divergence < 0.04
    assert sample_scores.valid_fraction >= 0.99
    assert sample_scores.alpha_population == pytest.approx(REFERENCE_ALPHA_POPULATION, abs=0.04)


def test_alanine_samples_preserve_chirality(alanine_samples, reference):
    assert (compute_chirality_signs(alanine_samples) == compute_chirality_signs(reference[0])).all()


def test_alanine_relative_ess(alanine_run):
    assert alanine_run.info()["effective_sample_share"] > 0.05


def test_reweighted_alpha_population_matches_reference(alanine_run):
    alpha_population, *_ = alanine_run.bands("basins").estimate
    assert alpha_population == pytest.approx(REFERENCE_ALPHA_POPULATION, abs=0.02)


def test_band_at_distant_temperature_raises_input_error(alanine_run):
    with pytest.raises(InputError, match="The effective sample size is"):
        alanine_run.bands("phi", temperature=50)


def test_preview_requires_sufficient_ess(alanine_run):
    assert alanine_run.with_history(alanine_run.history[:1]).predictor.compute_preview() is None
    assert alanine_run.predictor.compute_preview()["phi"].shape == (5_000, 1)


def test_save_load_round_trip(alanine_run, tmp_path):
    alanine_run.save(tmp_path / "run")
    loaded_run = engine.load(tmp_path / "run")
    assert_same_run(loaded_run, alanine_run)
    assert_same_run(loaded_run.data, alanine_run.data)


def test_refit_arguments_reproduce_estimator(alanine_run):
    data, options = alanine_run.estimator.get_refit_arguments()
    estimator = engine.train(data, model="force-field", **options).result().estimator
    assert estimator.settings == alanine_run.settings
    assert_same_run(estimator.layout, alanine_run.estimator.layout)


def test_torchscript_export_matches_encode(alanine_run, tmp_path):
    alanine_run.export("torchscript", tmp_path / "cv.pt")
    frames = alanine_run.data.frames[:200]
    points = torch.jit.load(tmp_path / "cv.pt")(torch.tensor(frames.xyz)).numpy()
    np.testing.assert_allclose(points, alanine_run.encode(frames), atol=1e-4)


def test_periodic_encoder_recovers_latent_points(alanine_run):
    points = alanine_run.encode(alanine_run.data.frames[:200])
    assert np.median(np.abs(points - alanine_run.history[-1].points[:200])) < 0.15


def test_learning_from_fitted_run_recovers_missing_basin(training, reference):
    _, psi = md.compute_psi(training)
    fitted_run = engine.fit(training[np.cos(psi.ravel()) < -0.5], frames=30)
    fitted_scores = score_samples(fitted_run.sample(5_000), reference)
    learned_scores = score_samples(engine.learn(fitted_run, rounds=6).sample(5_000), reference)
    assert fitted_scores.alpha_population < 0.02
    assert learned_scores.alpha_population == pytest.approx(REFERENCE_ALPHA_POPULATION, abs=0.04)
    assert learned_scores.ramachandran_divergence < 0.05 < fitted_scores.ramachandran_divergence
