"""Metadynamics on learned collective variables, in OpenMM: `python apps/metadynamics.py`.

The variables are learned from frames of alanine dipeptide that all have φ < 0. A bias on them
then drives the molecule over the barrier into the φ > 0 basin, which unbiased dynamics seldom visits.
"""

import mdtraj as md
import numpy as np
import openmm
from openmm import app, unit

import engine
from engine.core.types import Array

TEMPERATURE = 330 * unit.kelvin
FRICTION = 1 / unit.picosecond
TIME_STEP_PS = 0.002
STEPS_PER_FRAME = 250
DURATION_PS = 500
BASIN_CENTER_DEGREES = 60
BASIN_HALF_WIDTH_DEGREES = 40


def compute_phi(frames: md.Trajectory) -> Array:
    """The molecule's single φ dihedral in each frame, in degrees."""
    _, dihedrals = md.compute_phi(frames)
    return np.degrees(dihedrals.ravel())


def simulate_biased_phi(duration_ps: float, seed: int = 1) -> Array:
    """φ in degrees, every `STEPS_PER_FRAME` steps of well-tempered metadynamics."""
    frames = md.load(engine.example("ala2"), top=f"{engine.example('ala2')}.pdb")
    frames = frames[compute_phi(frames) < 0]
    run = engine.fit(frames, model="vae", frames=200)

    topology = frames.topology.to_openmm()
    system = app.ForceField("amber96.xml", "amber96_obc.xml").createSystem(topology, constraints=app.HBonds)
    variables = [app.BiasVariable(force, minValue=-8, maxValue=8, biasWidth=0.3) for force in run.openmm_variables()]
    metadynamics = app.Metadynamics(
        system, variables, TEMPERATURE, biasFactor=12, height=2.5 * unit.kilojoule_per_mole, frequency=125
    )
    integrator = openmm.LangevinMiddleIntegrator(TEMPERATURE, FRICTION, TIME_STEP_PS)
    integrator.setRandomNumberSeed(seed)
    simulation = app.Simulation(topology, system, integrator, openmm.Platform.getPlatformByName("Reference"))
    simulation.context.setPositions(frames.xyz[0])

    positions = []
    for _ in range(round(duration_ps / TIME_STEP_PS / STEPS_PER_FRAME)):
        metadynamics.step(simulation, STEPS_PER_FRAME)
        positions.append(simulation.context.getState(getPositions=True).getPositions(asNumpy=True) / unit.nanometer)
    return compute_phi(md.Trajectory(np.array(positions), frames.topology))


if __name__ == "__main__":
    is_in_basin = np.abs(simulate_biased_phi(DURATION_PS) - BASIN_CENTER_DEGREES) < BASIN_HALF_WIDTH_DEGREES
    first_passage_ps = (is_in_basin.argmax() + 1) * STEPS_PER_FRAME * TIME_STEP_PS
    print(f"In the φ > 0 basin for {is_in_basin.mean():.0%} of {DURATION_PS} ps, first after {first_passage_ps:g} ps.")
