"""The structures, frames and force fields that a molecule can be learned from."""

import mdtraj as md
import numpy as np
import pytest

import engine
from engine import InputError
from engine.simulation.alanine import build_capped_alanine
from tests.support.molecules import create_topology


def prepare_estimator(data, **options):
    return engine.train(data, model="force-field", **options).result().estimator


@pytest.fixture(params=["amber14/tip3p.xml", "tip4pew.xml", None])
def water_file(request):
    """With None, the structure has the explicit water instead."""
    return request.param


@pytest.fixture
def water_structure(water_file):
    structure = build_capped_alanine()
    if water_file is not None:
        return structure
    water = md.Trajectory([[[2, 2, 2], [2.096, 2, 2], [1.976, 2.093, 2]]], create_topology("OHH", [], "HOH"))
    return structure.stack(water)


@pytest.fixture
def water_force_field(water_file):
    return ["amber14-all.xml"] if water_file is None else ["amber14-all.xml", water_file]


@pytest.fixture(scope="module")
def fitted_run(training):
    return engine.fit(training[:50], max_kernels=1, log_weights=np.zeros(50), bias_unit="kJ/mol", bias_temperature=280)


def test_missing_atom_raises_input_error():
    structure = build_capped_alanine()
    with pytest.raises(InputError, match="does not cover ALA 2"):
        engine.learn(structure.atom_slice(structure.topology.select("not name HA")))


def test_unknown_force_field_raises_input_error():
    with pytest.raises(InputError, match=r"no force field 'other.xml'"):
        engine.learn(build_capped_alanine(), force_field="other.xml")


def test_mirrored_frames_raise_input_error(training):
    with pytest.raises(InputError, match="chiral center"):
        engine.learn(build_capped_alanine(), mix=md.Trajectory(-training.xyz[:20], training.topology))


def test_atom_limit_raises_input_error():
    with pytest.raises(InputError, match="200 atoms"):
        engine.learn(build_capped_alanine(30))


@pytest.mark.parametrize("frames_share", [-0.1, 1])
def test_invalid_frames_share_raises_input_error(frames_share):
    with pytest.raises(InputError, match="`frames_share` must be"):
        engine.learn(build_capped_alanine(), frames_share=frames_share)


def test_explicit_water_raises_input_error(water_structure, water_force_field):
    with pytest.raises(InputError, match=r"explicit water.*`vacuum`"):
        prepare_estimator(water_structure, force_field=water_force_field)


def test_explicit_water_is_accepted_with_vacuum(water_structure, water_force_field):
    estimator = prepare_estimator(water_structure, force_field=water_force_field, vacuum=True)
    assert estimator.dataset.frames.n_atoms == 22


def test_explicit_water_is_accepted_with_implicit_solvent(water_structure):
    estimator = prepare_estimator(water_structure, force_field=["amber14-all.xml", "implicit/obc2.xml"])
    assert estimator.dataset.frames.n_atoms == 22


def test_reading_options_apply_to_mix(training):
    weights = np.linspace(0.5, 1.5, 20)
    estimator = prepare_estimator(training[0], mix=training.xyz[:20], log_weights=np.log(weights))
    assert estimator.dataset.frame_count == 1
    np.testing.assert_allclose(estimator.mix_dataset.weights, weights)


def test_fitted_run_supplies_default_temperature(fitted_run):
    assert prepare_estimator(fitted_run).settings.temperature == 280


def test_temperature_overrides_that_of_fitted_run(fitted_run):
    assert prepare_estimator(fitted_run, temperature=400).settings.temperature == 400


def test_fitted_run_rejects_mix(fitted_run, training):
    with pytest.raises(InputError, match="`mix` does not apply"):
        prepare_estimator(fitted_run, mix=training)
