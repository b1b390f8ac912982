"""An extended, capped peptide, built from the residue templates of the default force field."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from xml.etree import ElementTree

import mdtraj as md
import numpy as np
import openmm

from engine.simulation.defaults import DEFAULT_FORCE_FIELD
from engine.simulation.dynamics import get_positions
from engine.simulation.force_field import create_system, find_bundled_force_field
from engine.simulation.platforms import create_single_threaded_context

D_PREFIX = "D-"
RESTRAINT_KJ_PER_MOL = 500.0
RESIDUE_SPACING_NM = 0.33
INITIAL_STD_NM = 0.1
NONBONDED_GROUP = 1
CAP_ATOM_NAMES = {"HH31": "H1", "HH32": "H2", "HH33": "H3"}
# In degrees, for an L residue. A D residue has the opposite signs. "-" and "+" are the adjacent residues.
EXTENDED_DIHEDRALS = {
    ("N", "C", "CA", "CB"): 120.0,
    ("N", "C", "CA", "HA"): -120.0,
    ("CA", "OG1", "CB", "CG2"): 120.0,
    ("CA", "OG1", "CB", "HB"): -120.0,
    ("-C", "N", "CA", "C"): -75.0,
    ("N", "CA", "C", "+N"): 150.0,
    ("-O", "-C", "N", "CA"): 0.0,
    ("O", "C", "+N", "+H"): 180.0,
}


def build_capped_peptide(sequence: Sequence[str]) -> md.Trajectory:
    """`sequence` holds residue names such as "VAL" and "D-PRO". The caps ACE and NME are added.

    The energy is minimized from random positions, under restraints on the chirality and the backbone dihedrals.
    """
    names = ["ACE", *sequence, "NME"]
    topology = _create_topology([name.removeprefix(D_PREFIX) for name in names])
    system = create_system(topology, DEFAULT_FORCE_FIELD[:1])
    restraint = openmm.PeriodicTorsionForce()
    for atom_indices, dihedral_deg in _iterate_restraints(topology, names):
        restraint.addTorsion(*atom_indices, 1, np.radians(dihedral_deg + 180), RESTRAINT_KJ_PER_MOL)
    system.addForce(restraint)
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setForceGroup(NONBONDED_GROUP)

    positions = np.random.default_rng(0).normal(0, INITIAL_STD_NM, (topology.n_atoms, 3))
    positions[:, 0] += [RESIDUE_SPACING_NM * atom.residue.index for atom in topology.atoms]
    # Without the nonbonded terms at first, so that atoms can pass through each other.
    for force_groups in ({0}, {0, NONBONDED_GROUP}):
        integrator = openmm.VerletIntegrator(1)
        integrator.setIntegrationForceGroups(force_groups)
        context = create_single_threaded_context(system, integrator)
        context.setPositions(positions)
        openmm.LocalEnergyMinimizer.minimize(context)
        positions = get_positions(context.getState(positions=True))
    return md.Trajectory(positions, topology)


def _create_topology(residue_names: Sequence[str]) -> md.Topology:
    document = ElementTree.parse(str(find_bundled_force_field(DEFAULT_FORCE_FIELD[0])))
    templates = {template.get("name"): template for template in document.iter("Residue")}
    topology = md.Topology()
    chain = topology.add_chain()
    for residue_number, residue_name in enumerate(residue_names, start=1):
        residue = topology.add_residue(residue_name, chain, resSeq=residue_number)
        renames = CAP_ATOM_NAMES | {"CH3": "C"} if residue_name == "NME" else CAP_ATOM_NAMES
        atom_names = [atom.attrib["name"] for atom in templates[residue_name].iter("Atom")]
        atoms = [
            topology.add_atom(renames.get(name, name), md.element.get_by_symbol(name[0]), residue)
            for name in atom_names
        ]
        for bond in templates[residue_name].iter("Bond"):
            topology.add_bond(atoms[int(bond.attrib["from"])], atoms[int(bond.attrib["to"])])
    for previous, current in pairwise(topology.residues):
        topology.add_bond(previous.atom("C"), current.atom("N"))
    return topology


def _iterate_restraints(topology: md.Topology, names: Sequence[str]) -> Iterator[tuple[list[int], float]]:
    """The atom indices and the value of each of `EXTENDED_DIHEDRALS` that a residue has."""
    residues = list(topology.residues)
    for index in range(1, len(residues) - 1):
        adjacent = zip(("-", "", "+"), residues[index - 1 : index + 2], strict=True)
        indices = {prefix + atom.name: atom.index for prefix, residue in adjacent for atom in residue.atoms}
        sign = -1 if names[index].startswith(D_PREFIX) else 1
        for atom_names, dihedral_deg in EXTENDED_DIHEDRALS.items():
            if indices.keys() >= set(atom_names):
                yield [indices[name] for name in atom_names], sign * dihedral_deg
