from functools import cache

from engine.simulation.alanine import build_capped_alanine
from engine.simulation.dynamics import DynamicsParameters, run_dynamics


@cache
def simulate_cold_helix():
    """30 frames of ALA-15 that stay folded. Callers share them, and must not modify them."""
    parameters = DynamicsParameters(temperature_k=150, equilibration_ps=1, frame_interval_ps=0.2)
    return run_dynamics(build_capped_alanine(15, phi=-60, psi=-45), parameters, frame_count=30, seed=0)
