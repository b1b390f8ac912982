"""Fits of the bundled water, cached so that the test modules share them and their posterior draws."""

import json
from functools import cache

import numpy as np
import openmm

import engine
from tests.support.examples import load_example_frames

KT_AT_300_K = 0.00831446262 * 300


@cache
def fit_water(**options):
    """On 20 frames. The example's record is not read, so the run has a temperature only if `options` gives one."""
    return engine.fit(load_example_frames("water", "training"), model="liquid", frames=20, **options)


def fit_initial_snapshot(data, **options):
    """A run with the initial parameters, for tests that need a model but not its accuracy."""
    training = engine.train(data, model="liquid", **options)
    next(training)
    return training.result()


def load_reference_curve(observable):
    """From an independent simulation of 1,000 frames."""
    return np.array(json.loads(engine.example("water", "reference").read_text())["curves"][observable]["value"])


def compute_rms(values):
    return np.sqrt(np.mean(np.square(values)))


def compute_openmm_energy(system, positions):
    """In kJ/mol. It uses the CPU platform, since the Reference platform misses neighbors in a small triclinic box."""
    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("CPU"))
    context.setPositions(positions)
    return context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(openmm.unit.kilojoule_per_mole)
