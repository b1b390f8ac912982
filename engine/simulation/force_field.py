"""Loading OpenMM force fields and applying them to a topology."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import mdtraj as md
import openmm
from openmm import app

from engine.core.errors import InputError, translate_read_errors
from engine.data.topology.atom_table import WATER_NAMES

IMPLICIT_SOLVENT_FORCES = (openmm.GBSAOBCForce, openmm.CustomGBForce, openmm.AmoebaGeneralizedKirkwoodForce)
MAX_LISTED_RESIDUE_COUNT = 5


def find_bundled_force_field(name: str) -> Path | None:
    """The path of one of OpenMM's own files. Unlike OpenMM's lookup, this ignores the working directory."""
    directory = Path(app.__file__).parent / "data"
    return next((path for path in directory.rglob("*.xml") if path.relative_to(directory).as_posix() == name), None)


def is_water_model(name: str) -> bool:
    """Whether a force-field file has a template for water and none for amino acids."""
    document = ElementTree.parse(find_bundled_force_field(name) or name)
    residue_names = {residue.get("name") for residue in document.iter("Residue")}
    return not residue_names.isdisjoint(WATER_NAMES) and "ALA" not in residue_names


def has_implicit_solvent(system: openmm.System) -> bool:
    return any(isinstance(force, IMPLICIT_SOLVENT_FORCES) for force in system.getForces())


def load_force_field(files: Sequence[str]) -> app.ForceField:
    """Each of `files` is the name of a file bundled with OpenMM, or else a path."""
    with translate_read_errors(Path(", ".join(files))):
        paths = []
        for name in files:
            path = find_bundled_force_field(name) or Path(name)
            if not path.is_file():
                raise InputError(f"There is no force field {name!r}, among OpenMM's own or as a file.")
            paths.append(str(path))
        return app.ForceField(*paths)


def create_system(topology: md.Topology, files: Sequence[str], **options: object) -> openmm.System:
    """A non-periodic system. `options` are passed to `ForceField.createSystem`."""
    if not all(atom.element.atomic_number for atom in topology.atoms):
        raise InputError("A force field needs atoms, but this model has beads.")
    force_field = load_force_field(files)
    try:
        return force_field.createSystem(topology.to_openmm(), **options)
    except ValueError as error:
        unmatched_residues = force_field.getUnmatchedResidues(topology.to_openmm())[:MAX_LISTED_RESIDUE_COUNT]
        subject = ", ".join(f"{residue.name} {residue.id}" for residue in unmatched_residues) or "this molecule"
        reason = str(error).partition("  For more information")[0]
        file_names = " + ".join(Path(name).name for name in files)
        raise InputError(f"The force field {file_names} does not cover {subject}. {reason}") from error
