"""Simulate a sugar and an RNA dinucleotide with OpenMM, as training data that are not peptides."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import mdtraj as md
import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app, unit
from openmm.app.internal.customgbforces import GBSAOBC2Force

FRAME_COUNT = 1_000
EQUILIBRATION_FRAME_COUNT = 20
TIME_STEP_PS = 0.004
FRICTION_PER_PS = 1.0
HYDROGEN_MASS_DA = 3.0
SEED = 1
RESTRAINT_KJ_PER_MOL = 500.0
INITIAL_STD_NM = 0.2
NONBONDED_GROUP = 1
# The dihedral (first substituent, second, center, third). With the fourth for the third, it has the opposite sign.
CHIRAL_DIHEDRALS_DEG = {"R": -120.0, "S": 120.0}


@dataclass(frozen=True)
class Stereocenter:
    atom_name: str
    configuration: str
    substituent_names: tuple[str, str, str, str]
    """By descending Cahn–Ingold–Prelog priority in the free sugar or nucleoside."""


@dataclass(frozen=True)
class MoleculeSpecification:
    """Two residues. Each template has one external bond, which joins them."""

    force_field: str
    template_names: tuple[str, str]
    residue_names: tuple[str, str]
    stereocenters: tuple[tuple[Stereocenter, ...], tuple[Stereocenter, ...]]
    temperature_k: float
    steps_per_frame: int


BETA_D_GLUCOPYRANOSE_CENTERS = (
    Stereocenter("C1", "R", ("O5", "O1", "C2", "H1")),
    Stereocenter("C2", "R", ("O2", "C1", "C3", "H2")),
    Stereocenter("C3", "S", ("O3", "C2", "C4", "H3")),
    Stereocenter("C4", "S", ("O4", "C5", "C3", "H4")),
    Stereocenter("C5", "R", ("O5", "C4", "C6", "H5")),
)


def create_ribose_centers(glycosidic_nitrogen_name: str) -> tuple[Stereocenter, ...]:
    return (
        Stereocenter("C1'", "R", ("O4'", glycosidic_nitrogen_name, "C2'", "H1'")),
        Stereocenter("C2'", "R", ("O2'", "C1'", "C3'", "H2'")),
        Stereocenter("C3'", "S", ("O3'", "C4'", "C2'", "H3'")),
        Stereocenter("C4'", "R", ("O4'", "C3'", "C5'", "H4'")),
    )


MOLECULES = {
    "sugar": MoleculeSpecification(
        force_field="amber14/GLYCAM_06j-1.xml",
        template_names=("ROH", "0GB"),
        residue_names=("ROH", "0GB"),
        stereocenters=((), BETA_D_GLUCOPYRANOSE_CENTERS),
        temperature_k=350.0,
        steps_per_frame=250,
    ),
    "rna": MoleculeSpecification(
        force_field="amber14/RNA.OL3.xml",
        template_names=("A5", "C3"),
        residue_names=("A", "C"),
        stereocenters=(create_ribose_centers("N9"), create_ribose_centers("N1")),
        temperature_k=450.0,
        steps_per_frame=125,
    ),
}


def load_molecule(name: str, cache_directory: Path) -> md.Trajectory:
    """Read NAME.xtc and NAME.pdb from `cache_directory`. If either is missing, simulate and write both first."""
    trajectory_path = cache_directory / f"{name}.xtc"
    topology_path = cache_directory / f"{name}.pdb"
    if not (trajectory_path.exists() and topology_path.exists()):
        specification = MOLECULES[name]
        topology = create_topology(specification)
        frames = simulate_frames(topology, embed_molecule(topology, specification), specification)
        require_stereochemistry(frames, specification)
        cache_directory.mkdir(parents=True, exist_ok=True)
        frames.save(str(trajectory_path))
        write_pdb(frames[0], topology_path)
    return md.load(trajectory_path, top=topology_path)


def create_topology(specification: MoleculeSpecification) -> md.Topology:
    document = ElementTree.parse(str(files("openmm.app") / "data" / specification.force_field))
    templates = {template.get("name"): template for template in document.iter("Residue")}
    topology = md.Topology()
    chain = topology.add_chain()
    linked_atoms: list[md.core.topology.Atom] = []
    for template_name, residue_name in zip(specification.template_names, specification.residue_names, strict=True):
        template = templates[template_name]
        residue = topology.add_residue(residue_name, chain, resSeq=topology.n_residues + 1)
        for atom in template.iter("Atom"):
            topology.add_atom(atom.attrib["name"], md.element.get_by_symbol(atom.attrib["name"][0]), residue)
        for bond in template.iter("Bond"):
            topology.add_bond(residue.atom(bond.attrib["atomName1"]), residue.atom(bond.attrib["atomName2"]))
        linked_atoms.extend(residue.atom(bond.attrib["atomName"]) for bond in template.iter("ExternalBond"))
    topology.add_bond(*linked_atoms)
    return topology


def load_force_field(file_name: str) -> app.ForceField:
    """GLYCAM refers to atom types of the protein force field."""
    return app.ForceField("amber14/protein.ff14SB.xml", file_name)


def create_system(topology: md.Topology, force_field: str) -> openmm.System:
    """With OBC implicit solvent, constrained bonds to hydrogen and repartitioned hydrogen masses."""
    openmm_topology = topology.to_openmm()
    system = load_force_field(force_field).createSystem(
        openmm_topology, constraints=app.HBonds, hydrogenMass=HYDROGEN_MASS_DA * unit.dalton
    )
    nonbonded = next(force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))
    # The built-in force avoids the interpreted expressions of implicit/obc2.xml, which has the same parameters.
    solvent = openmm.GBSAOBCForce()
    for index, (radius, scale) in enumerate(GBSAOBC2Force.getStandardParameters(openmm_topology)):
        solvent.addParticle(nonbonded.getParticleParameters(index)[0], radius, scale)
    system.addForce(solvent)
    return system


def embed_molecule(topology: md.Topology, specification: MoleculeSpecification) -> NDArray[np.floating]:
    """Minimize the energy from random positions, under restraints on the stereocenters."""
    system = load_force_field(specification.force_field).createSystem(topology.to_openmm())
    for force in system.getForces():
        force.setForceGroup(NONBONDED_GROUP if isinstance(force, openmm.NonbondedForce) else 0)
    restraints = openmm.PeriodicTorsionForce()
    for atom_indices, dihedral_deg in iterate_chiral_dihedrals(topology, specification):
        restraints.addTorsion(*atom_indices, 1, np.radians(dihedral_deg + 180), RESTRAINT_KJ_PER_MOL)
    system.addForce(restraints)

    positions: NDArray[np.floating] = np.random.default_rng(SEED).normal(0, INITIAL_STD_NM, (topology.n_atoms, 3))
    # The first pass omits the nonbonded terms, which would trap interpenetrating groups.
    for force_groups in ({0}, {0, NONBONDED_GROUP}):
        integrator = openmm.VerletIntegrator(TIME_STEP_PS)
        integrator.setIntegrationForceGroups(force_groups)
        positions = get_positions(create_minimized_context(system, integrator, positions))
    return positions


def iterate_chiral_dihedrals(
    topology: md.Topology, specification: MoleculeSpecification
) -> Iterator[tuple[list[int], float]]:
    """Two dihedrals for each stereocenter, as atom indices and the ideal value in degrees."""
    for residue, stereocenters in zip(topology.residues, specification.stereocenters, strict=True):
        for stereocenter in stereocenters:
            center = residue.atom(stereocenter.atom_name)
            neighbors = {atom.name: atom.index for bond in topology.bonds if center in bond for atom in bond}
            first, second, third, hydrogen = (neighbors[name] for name in stereocenter.substituent_names)
            dihedral_deg = CHIRAL_DIHEDRALS_DEG[stereocenter.configuration]
            yield [first, second, center.index, third], dihedral_deg
            yield [first, second, center.index, hydrogen], -dihedral_deg


def require_stereochemistry(frames: md.Trajectory, specification: MoleculeSpecification) -> None:
    for atom_indices, dihedral_deg in iterate_chiral_dihedrals(frames.topology, specification):
        if np.any(md.compute_dihedrals(frames, [atom_indices], periodic=False) * dihedral_deg < 0):
            raise RuntimeError(f"The stereocenter {frames.topology.atom(atom_indices[2])} is inverted in a frame.")


def simulate_frames(
    topology: md.Topology, positions: NDArray[np.floating], specification: MoleculeSpecification
) -> md.Trajectory:
    integrator = openmm.LangevinMiddleIntegrator(specification.temperature_k, FRICTION_PER_PS, TIME_STEP_PS)
    integrator.setRandomNumberSeed(SEED)
    context = create_minimized_context(create_system(topology, specification.force_field), integrator, positions)
    context.setVelocitiesToTemperature(specification.temperature_k, SEED)
    integrator.step(EQUILIBRATION_FRAME_COUNT * specification.steps_per_frame)
    frame_positions = np.empty((FRAME_COUNT, topology.n_atoms, 3))
    for index in range(FRAME_COUNT):
        integrator.step(specification.steps_per_frame)
        frame_positions[index] = get_positions(context)
    times_ps = np.arange(FRAME_COUNT) * specification.steps_per_frame * TIME_STEP_PS
    return md.Trajectory(frame_positions, topology, time=times_ps)


def create_minimized_context(
    system: openmm.System, integrator: openmm.Integrator, positions: NDArray[np.floating]
) -> openmm.Context:
    """On the Reference platform, which is deterministic and uses one thread."""
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions)
    openmm.LocalEnergyMinimizer.minimize(context)
    return context


def get_positions(context: openmm.Context) -> NDArray[np.floating]:
    return context.getState(positions=True).getPositions(asNumpy=True).value_in_unit(unit.nanometer)


def write_pdb(frame: md.Trajectory, path: Path) -> None:
    """With a CONECT record for every atom. mdtraj's writer omits those of standard residues."""
    neighbor_indices: list[list[int]] = [[] for _ in range(frame.n_atoms)]
    for first, second in frame.topology.bonds:
        neighbor_indices[first.index].append(second.index)
        neighbor_indices[second.index].append(first.index)
    frame.save_pdb(str(path))
    records = [line for line in path.read_text().splitlines() if line.startswith(("ATOM", "HETATM"))]
    for index, neighbors in enumerate(neighbor_indices):
        records.append("CONECT" + "".join(f"{each + 1:5d}" for each in (index, *neighbors)))
    path.write_text("\n".join([*records, "END", ""]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache_directory", type=Path, help="Where to write NAME.xtc and NAME.pdb.")
    cache_directory = parser.parse_args().cache_directory
    for name in MOLECULES:
        frames = load_molecule(name, cache_directory)
        print(f"{name}: {len(frames):,} frames of {frames.n_atoms} atoms", flush=True)


if __name__ == "__main__":
    main()
