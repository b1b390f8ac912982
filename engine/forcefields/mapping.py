"""The coarse-graining map of a one-component liquid: one bead at each molecule's center of mass."""

from collections import Counter
from functools import cached_property

import mdtraj as md
import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.geometry.bond_graph import label_molecules
from engine.geometry.periodic import reduce_box

MIN_MOLECULE_COUNT = 30
MAX_LISTED_SPECIES_COUNT = 4
WATER_COMPOSITIONS = (["H", "H", "O"], ["D", "D", "O"])


class BeadMapping:
    """A trajectory of whole molecules, and the beads that it maps to.

    Attributes
    ----------
    atom_indices : array of shape (molecules, atoms per molecule)
    masses : array of shape (atoms per molecule,)
        In Da. An unknown mass counts as 1.
    centers : array of shape (frames, molecules, 3)
    boxes : array of shape (frames, 3, 3)
    """

    def __init__(self, trajectory: md.Trajectory) -> None:
        if trajectory.unitcell_lengths is None:
            raise InputError("A liquid needs a periodic box, but the frames have none.")
        self.trajectory = trajectory
        self.atom_indices = _group_atoms_by_molecule(trajectory.topology)
        elements = [trajectory.topology.atom(index).element for index in self.atom_indices[0]]
        self.masses: Array = np.array([element.mass or 1.0 for element in elements])
        self.centers: Array = self.masses / self.masses.sum() @ trajectory.xyz[:, self.atom_indices]
        self.boxes: Array = trajectory.unitcell_vectors.astype(float)
        self.is_water = sorted(element.symbol for element in elements) in WATER_COMPOSITIONS

    @property
    def molecule_count(self) -> int:
        return len(self.atom_indices)

    @cached_property
    def mean_box(self) -> Array:
        """The mean of `boxes`, scaled to the mean density."""
        box = self.boxes.mean(axis=0)
        return reduce_box(box / np.cbrt(np.linalg.det(box) * np.mean(1 / np.linalg.det(self.boxes))))

    @property
    def mean_spacing(self) -> float:
        """The cube root of the volume per molecule, in nm."""
        return float(np.cbrt(np.linalg.det(self.mean_box) / self.molecule_count))

    def get_molecular_mass(self) -> float:
        """In Da. Dynamics depends on it, so an unknown mass raises `InputError`."""
        for atom in map(self.trajectory.topology.atom, self.atom_indices[0]):
            if not atom.element.mass:
                raise InputError(
                    f"The mass of {atom.name} is unknown. Fit again with a topology that has masses, "
                    f"or set its element or its mass in Da with `elements`, as in {atom.name}=C or {atom.name}=72."
                )
        return float(self.masses.sum())


def _group_atoms_by_molecule(topology: md.Topology) -> Array:
    """Of shape (molecules, atoms per molecule). Raises `InputError` for a mixture, or for too few molecules."""
    molecule_labels = label_molecules(topology)
    molecules = np.split(np.argsort(molecule_labels, kind="stable"), np.cumsum(np.bincount(molecule_labels))[:-1])
    species = {tuple((atom.name, atom.element.mass) for atom in map(topology.atom, indices)) for indices in molecules}
    if len(species) > 1:
        counts = Counter(f"{topology.atom(indices[0]).residue.name} ({len(indices)} atoms)" for indices in molecules)
        composition = ", ".join(f"{count} × {name}" for name, count in counts.most_common(MAX_LISTED_SPECIES_COUNT))
        raise InputError(f"The frames hold a mixture: {composition}. The liquid model takes one kind of molecule.")
    if len(molecules) < MIN_MOLECULE_COUNT:
        raise InputError(f"A liquid needs at least {MIN_MOLECULE_COUNT} molecules, but there are {len(molecules)}.")
    return np.array(molecules)
