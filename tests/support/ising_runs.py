"""Exact samples of the Ising ring at three fields, and a cached fit to them."""

from functools import cache

import numpy as np

import engine
from engine.simulation.ising import IsingRing

FIELDS = [-2.0, 0.0, 1.0]


def sample_sweep_spins():
    """Of shape (3, 200, 64)."""
    return np.array([IsingRing(field).sample_spins(200, np.random.default_rng(1)) for field in FIELDS])


@cache
def fit_sweep():
    return engine.fit(sample_sweep_spins(), model="ising", fields=FIELDS)
