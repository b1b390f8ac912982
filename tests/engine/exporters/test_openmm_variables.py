"""The OpenMM forces against the run's own `encode`."""

import numpy as np
import openmm
import pytest
import torch
from openmm import unit

import engine
from apps.metadynamics import BASIN_CENTER_DEGREES, simulate_biased_phi
from engine.simulation.alanine import build_capped_alanine
from tests.support.encoder_exports import (
    BOXES,
    MOLECULE_CASES,
    fit_molecule_case,
    fit_periodic_case,
    load_exported_module,
)


def iterate_states(force, positions, box=None):
    """For each frame, the state of a system that has only this force."""
    system = openmm.System()
    if box is not None:
        system.setDefaultPeriodicBoxVectors(*box)
    for _ in range(positions.shape[1]):
        system.addParticle(1)
    system.addForce(force)
    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference"))
    for frame in positions.astype(float):
        context.setPositions(frame)
        yield context.getState(getEnergy=True, getForces=True)


def evaluate_variables(run, positions, box=None):
    """Shape (frames, variables)."""
    columns = [
        [state.getPotentialEnergy() / unit.kilojoule_per_mole for state in iterate_states(force, positions, box)]
        for force in run.openmm_variables()
    ]
    return np.column_stack(columns)


@pytest.mark.parametrize("case_name", MOLECULE_CASES)
def test_energies_match_encode(case_name):
    run, positions, expected = fit_molecule_case(case_name)
    np.testing.assert_allclose(evaluate_variables(run, positions[:1]), expected[:1], rtol=0, atol=1e-6)


@pytest.mark.parametrize("case_name", MOLECULE_CASES)
def test_forces_match_torchscript_gradient(case_name, tmp_path):
    run, positions, _ = fit_molecule_case(case_name)
    module = load_exported_module(run, tmp_path)
    jacobian = torch.autograd.functional.jacobian(module, torch.tensor(positions[0]).double())
    for force, gradient in zip(run.openmm_variables(), jacobian, strict=True):
        forces = next(iterate_states(force, positions)).getForces(asNumpy=True)
        np.testing.assert_allclose(forces.value_in_unit_system(unit.md_unit_system), -gradient, atol=1e-6)


@pytest.mark.parametrize("box_name", BOXES)
def test_periodic_molecules_match_encode(box_name):
    run, positions, expected = fit_periodic_case(box_name)
    np.testing.assert_allclose(evaluate_variables(run, positions, BOXES[box_name]), expected, atol=1e-4)


def test_separable_encoder_with_many_dihedrals_matches_encode():
    training = engine.train(build_capped_alanine(5), model="force-field")
    next(training)
    run = training.result()
    samples = run.data.frames[:5]
    values = evaluate_variables(run, samples.xyz, 9 * np.eye(3))
    assert values.shape == (5, 10)
    np.testing.assert_allclose(values, run.encode(samples), atol=1e-6)


def test_metadynamics_reaches_positive_phi_basin():
    is_in_basin = np.abs(simulate_biased_phi(duration_ps=150) - BASIN_CENTER_DEGREES) < 30
    assert is_in_basin.sum() >= 5
