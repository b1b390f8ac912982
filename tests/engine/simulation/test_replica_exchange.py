import random

import numpy as np
import openmm
import pytest
from openmm import app

from engine.core.constants import KJ_PER_MOL_K
from engine.simulation.alanine import build_capped_alanine
from engine.simulation.batch_energy import BatchEnergy
from engine.simulation.defaults import DEFAULT_FORCE_FIELD
from engine.simulation.dynamics import DynamicsParameters, get_positions
from engine.simulation.force_field import create_system
from engine.simulation.platforms import create_single_threaded_simulation
from engine.simulation.replica_exchange import NeighborExchangeSampler, run_replica_exchange

# A tilted double well in x, in kJ/mol and nm. Its barrier is about 12 kT at the lowest temperature.
BARRIER = 30.0
TILT = 1.5
TEMPERATURES_K = np.geomspace(300, 2400, 4)


def create_double_well_sampler(temperatures_k):
    """One particle, which starts in the higher well."""
    system = openmm.System()
    system.addParticle(1.0)
    force = openmm.CustomExternalForce(f"{BARRIER} * (x^2 - 1)^2 + {TILT} * x")
    force.addParticle(0, [])
    system.addForce(force)
    integrator = openmm.LangevinMiddleIntegrator(300, 5.0, 0.01)
    integrator.setRandomNumberSeed(1)
    simulation = create_single_threaded_simulation(app.Topology(), system, integrator)
    simulation.context.setPositions([[1.0, 0.0, 0.0]])
    return NeighborExchangeSampler(simulation, temperatures_k, steps_per_exchange=50, rng=np.random.default_rng(0))


@pytest.fixture(scope="module")
def double_well_samples():
    """x, of shape (iterations, temperatures)."""
    samples = []

    def record_positions(sampler):
        replica_indices = map(sampler.get_replica_index, range(len(TEMPERATURES_K)))
        samples.append([get_positions(sampler.replicaConformation[index])[0, 0] for index in replica_indices])

    sampler = create_double_well_sampler(TEMPERATURES_K)
    sampler.reporters.append(record_positions)
    sampler.simulate(3_000)
    return np.array(samples)[100:]


def compute_double_well_energy(x):
    return BARRIER * (x**2 - 1) ** 2 + TILT * x


def compute_boltzmann_means(function):
    """By quadrature, at each temperature."""
    x = np.linspace(-3, 3, 6_000)
    weights = np.exp(-compute_double_well_energy(x) / (KJ_PER_MOL_K * TEMPERATURES_K[:, None]))
    return weights @ function(x) / weights.sum(axis=1)


def test_well_populations_match_quadrature(double_well_samples):
    expected = compute_boltzmann_means(lambda x: x > 0)
    np.testing.assert_allclose((double_well_samples > 0).mean(axis=0), expected, atol=0.06)


def test_mean_energies_match_quadrature(double_well_samples):
    energies = compute_double_well_energy(double_well_samples).mean(axis=0)
    errors_kt = (energies - compute_boltzmann_means(compute_double_well_energy)) / (KJ_PER_MOL_K * TEMPERATURES_K)
    np.testing.assert_allclose(errors_kt, 0, atol=0.08)


@pytest.mark.parametrize(
    ("cold_energy", "hot_energy", "expected", "tolerance"),
    [(-10.0, 0.0, np.exp(-10 / 0.0083144626 * (1 / 300 - 1 / 400)), 0.01), (0.0, -10.0, 1, 0)],
    ids=["uphill", "downhill"],
)
def test_acceptance_rate_satisfies_detailed_balance(cold_energy, hot_energy, expected, tolerance):
    sampler = create_double_well_sampler(np.array([300.0, 400.0]))
    sampler.replicaStateEnergy = [[cold_energy] * 2, [hot_energy] * 2] * openmm.unit.kilojoule_per_mole
    for _ in range(20_000):
        sampler.replicaStateIndex = [0, 1]
        sampler.exchangeReplicas()
    assert sampler.acceptance_rates == pytest.approx([expected], abs=tolerance)


@pytest.fixture(scope="module")
def dipeptide_result():
    parameters = DynamicsParameters(equilibration_ps=10, frame_interval_ps=1)
    starts = [build_capped_alanine()] * 3
    return run_replica_exchange(starts, parameters, max_temperature_k=500, frame_count=150, seed=0)


def test_dipeptide_replicas_mix(dipeptide_result):
    _, mixing_statistics = dipeptide_result
    assert min(mixing_statistics["swap_acceptance"]) > 0.2
    assert min(mixing_statistics["frames_from_each_replica"]) > 15


def test_dipeptide_frames_have_energy_of_lowest_temperature(dipeptide_result, reference):
    trajectory, _ = dipeptide_result
    energy = BatchEnergy(create_system(reference.topology, DEFAULT_FORCE_FIELD))
    median = np.median(energy.compute_energies_and_forces(trajectory.xyz).energies)
    expected = np.median(energy.compute_energies_and_forces(reference.xyz[::2]).energies)
    assert abs(median - expected) < 1.5 * KJ_PER_MOL_K * 330


def run_short_exchange(seed, **options):
    """An extended and a helical start, for five iterations."""
    starts = [build_capped_alanine(), build_capped_alanine(phi=-60, psi=-45)]
    parameters = DynamicsParameters(equilibration_ps=0.5, frame_interval_ps=1)
    trajectory, _ = run_replica_exchange(starts, parameters, max_temperature_k=400, frame_count=2, seed=seed, **options)
    return trajectory


def test_trajectory_is_determined_by_seed():
    positions = run_short_exchange(seed=0).xyz
    np.testing.assert_array_equal(run_short_exchange(seed=0).xyz, positions)
    assert not np.array_equal(run_short_exchange(seed=1).xyz, positions)


def test_global_random_state_is_unchanged():
    state = random.getstate()
    run_short_exchange(seed=0)
    assert random.getstate() == state


def test_progress_is_reported_for_each_iteration():
    reports = []
    run_short_exchange(seed=0, progress=lambda *report: reports.append(report))
    assert reports == [("Simulating", iteration, 5) for iteration in range(1, 6)]
