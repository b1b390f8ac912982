"""Restrained energy minimization of peptide structures."""

import mdtraj as md
import numpy as np
import openmm
from openmm import app

from engine.core.types import Progress, ignore_progress
from engine.simulation.defaults import DEFAULT_FORCE_FIELD
from engine.simulation.dynamics import get_positions
from engine.simulation.force_field import create_system

# Weak enough to resolve steric clashes, and strong enough to preserve the conformation.
RESTRAINT_KJ_PER_MOL_NM2 = 500.0
NONBONDED_CUTOFF_NM = 1.6
MAX_ITERATION_COUNT = 150


def relax(structures: md.Trajectory, progress: Progress = ignore_progress) -> md.Trajectory:
    """Minimize the energy of each structure, with position restraints on its heavy atoms.

    The force field is AMBER ff96 with OBC implicit solvent. Each heavy atom is restrained to its initial position
    with a force constant of 500 kJ/mol/nm², and the minimizer takes at most 150 iterations. Minimization removes
    thermal fluctuations, so the results are not samples of a Boltzmann distribution.

    Parameters
    ----------
    structures : mdtraj.Trajectory
        Structures of standard residues, with all their hydrogens.
    progress : callable, optional
        Called with the task's name, the number of finished structures and their total number.

    Returns
    -------
    mdtraj.Trajectory
        The minimized structures, with the same topology. `structures` is not modified.

    Raises
    ------
    InputError
        If the topology has beads, or a residue for which the force field has no template.

    Examples
    --------
    >>> run = engine.fit(engine.example("ala15"))
    >>> relaxed = engine.relax(run.sample(10))
    """
    topology = structures.topology
    heavy_atom_indices = [atom.index for atom in topology.atoms if atom.element.atomic_number > 1]
    system = create_system(
        topology, DEFAULT_FORCE_FIELD, nonbondedMethod=app.CutoffNonPeriodic, nonbondedCutoff=NONBONDED_CUTOFF_NM
    )
    restraint = _create_position_restraint(heavy_atom_indices)
    system.addForce(restraint)
    simulation = app.Simulation(topology.to_openmm(), system, openmm.VerletIntegrator(1))

    relaxed_positions = np.empty(structures.xyz.shape)
    for frame_index, positions in enumerate(structures.xyz.astype(float)):
        progress("Relaxing", frame_index, len(structures))
        for term_index, atom_index in enumerate(heavy_atom_indices):
            restraint.setParticleParameters(term_index, atom_index, positions[atom_index])
        restraint.updateParametersInContext(simulation.context)
        simulation.context.setPositions(positions)
        simulation.minimizeEnergy(maxIterations=MAX_ITERATION_COUNT)
        relaxed_positions[frame_index] = get_positions(simulation.context.getState(positions=True))
    return md.Trajectory(relaxed_positions, topology)


def _create_position_restraint(atom_indices: list[int]) -> openmm.CustomExternalForce:
    """The reference positions are per-particle parameters, which start at the origin."""
    restraint = openmm.CustomExternalForce(f"{RESTRAINT_KJ_PER_MOL_NM2} / 2 * ((x - x0)^2 + (y - y0)^2 + (z - z0)^2)")
    for name in ("x0", "y0", "z0"):
        restraint.addPerParticleParameter(name)
    for atom_index in atom_indices:
        restraint.addParticle(atom_index, [0, 0, 0])
    return restraint
