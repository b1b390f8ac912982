"""Selecting an OpenMM platform. By default, contexts run on one thread, and therefore give reproducible results."""

import openmm
from openmm import app

from engine.core.errors import InputError

# Below this size, the Reference platform is faster than the vectorized CPU platform.
MIN_CPU_PLATFORM_PARTICLE_COUNT = 100


def require_platform(name: str) -> None:
    """Raises `InputError` unless the platform is installed and can create a context, which needs a device."""
    names = [openmm.Platform.getPlatform(index).getName() for index in range(openmm.Platform.getNumPlatforms())]
    if name not in names:
        raise InputError(f"OpenMM's `platform` {name!r} is not available. Choose from: {', '.join(names)}.")
    system = openmm.System()
    system.addParticle(1)
    try:
        openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName(name))
    except openmm.OpenMMException as error:
        raise InputError(f"OpenMM's `platform` {name!r} is installed, but cannot create a context: {error}") from error


def create_single_threaded_context(system: openmm.System, integrator: openmm.Integrator) -> openmm.Context:
    return openmm.Context(system, integrator, *_select_platform(system))


def create_single_threaded_simulation(
    topology: app.Topology, system: openmm.System, integrator: openmm.Integrator
) -> app.Simulation:
    return app.Simulation(topology, system, integrator, *_select_platform(system))


def _select_platform(system: openmm.System) -> tuple[openmm.Platform, dict[str, str]]:
    """Return the platform and its properties."""
    if system.getNumParticles() < MIN_CPU_PLATFORM_PARTICLE_COUNT:
        return openmm.Platform.getPlatformByName("Reference"), {}
    return openmm.Platform.getPlatformByName("CPU"), {"Threads": "1", "DeterministicForces": "true"}
