"""A fit to argon at constant pressure, whose pair potential is known. It has more atoms than `MAX_BEAD_COUNT`."""

import mdtraj as md
import numpy as np
import openmm
import pytest

import engine
from tests.support.water_runs import compute_rms

ATOM_COUNT = 512
SIGMA_NM = 0.3405
EPSILON_KJ_PER_MOL = 0.996
TEMPERATURE_K = 120
INITIAL_BOX_LENGTH_NM = 3.0


def create_argon_system():
    system = openmm.System()
    force = openmm.NonbondedForce()
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.85)
    for _ in range(ATOM_COUNT):
        system.addParticle(39.948)
        force.addParticle(0, SIGMA_NM, EPSILON_KJ_PER_MOL)
    system.setDefaultPeriodicBoxVectors(*INITIAL_BOX_LENGTH_NM * np.eye(3))
    system.addForce(force)
    barostat = openmm.MonteCarloBarostat(400, TEMPERATURE_K)
    barostat.setRandomNumberSeed(1)
    system.addForce(barostat)
    return system


def create_argon_topology():
    topology = md.Topology()
    chain = topology.add_chain()
    for _ in range(ATOM_COUNT):
        topology.add_atom("AR", md.element.argon, topology.add_residue("AR", chain))
    return topology


def simulate_argon():
    integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE_K, 1, 0.02)
    integrator.setRandomNumberSeed(1)
    context = openmm.Context(create_argon_system(), integrator, openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(np.argwhere(np.ones((8, 8, 8))) * INITIAL_BOX_LENGTH_NM / 8)
    integrator.step(800)
    positions = []
    boxes = []
    for _ in range(20):
        integrator.step(80)
        state = context.getState(getPositions=True)
        positions.append(state.getPositions(asNumpy=True).value_in_unit(openmm.unit.nanometer))
        boxes.append(state.getPeriodicBoxVectors(asNumpy=True).value_in_unit(openmm.unit.nanometer))
    trajectory = md.Trajectory(positions, create_argon_topology())
    trajectory.unitcell_vectors = np.array(boxes)
    return trajectory


@pytest.fixture(scope="module")
def argon_run():
    return engine.fit(simulate_argon(), model="liquid", temperature=TEMPERATURE_K)


def test_pair_potential_is_recovered(argon_run):
    distances = np.linspace(0.34, 0.7, 20)
    expected = 4 * EPSILON_KJ_PER_MOL * ((SIGMA_NM / distances) ** 12 - (SIGMA_NM / distances) ** 6)
    assert compute_rms(argon_run.pair_potential(distances) - expected) < 0.2


def test_three_body_term_is_off_by_default(argon_run):
    assert argon_run.info()["three_body"] == "off"


def test_samples_have_all_atoms(argon_run):
    assert argon_run.sample(2).xyz.shape == (2, ATOM_COUNT, 3)


def test_snapshot_with_fewer_beads_than_molecules_can_be_backmapped(argon_run, rng):
    estimator = argon_run.estimator
    bead_positions = argon_run.history[-1].bead_positions
    assert len(bead_positions) == estimator.sampled_bead_count < ATOM_COUNT
    positions = estimator.backmapper.reconstruct_atoms(bead_positions, estimator.sampling_box, rng)
    np.testing.assert_allclose(positions, bead_positions, atol=1e-6)
