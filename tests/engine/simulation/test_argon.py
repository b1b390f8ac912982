from engine.simulation.argon import SETUPS, DiffusionTask, ThermodynamicState, simulate_diffusion
from engine.simulation.gas import compute_self_diffusion


def test_simulated_diffusion_matches_chapman_enskog_theory():
    state = ThermodynamicState(temperature_k=300.0, pressure_bar=40.0)
    estimate = simulate_diffusion(DiffusionTask(SETUPS[0], state, frame_count=30, seed=1))
    expected = compute_self_diffusion(119.8, 0.3405, state.temperature_k, state.pressure_bar, molar_mass=39.948)
    assert abs(estimate.coefficient - expected) < 3 * estimate.standard_error < estimate.coefficient / 3
