"""The backbone dihedrals φ and ψ of a peptide, and the basins of the Ramachandran plot."""

from functools import cached_property
from typing import ClassVar

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.geometry.backbone import (
    ALPHA_CARBON_COLUMN,
    PHI_COLUMNS,
    PSI_COLUMNS,
    create_residue_labels,
    find_backbone_atoms,
)
from engine.observables.observable import Observable

BASINS = ("alpha", "beta", "PII", "phi>0")
ALPHA_PSI_RANGE = (-120, 50)
MAX_BETA_PHI = -110


class _BackboneDihedral(Observable):
    unit = "deg"
    period = 360.0
    atom_columns: ClassVar[slice]

    def __init__(self, reference: md.Trajectory) -> None:
        super().__init__(reference)
        self._backbone_atoms = find_backbone_atoms(reference.topology)

    @property
    def is_defined(self) -> bool:
        return len(self._backbone_atoms) > 0

    @cached_property
    def residue_labels(self) -> list[str]:
        alpha_carbons = map(self.reference.topology.atom, self._backbone_atoms[:, ALPHA_CARBON_COLUMN])
        return create_residue_labels([atom.residue for atom in alpha_carbons])

    def compute_values(self, trajectory: md.Trajectory) -> Array:
        quartets = self._backbone_atoms[:, self.atom_columns]
        return np.degrees(md.compute_dihedrals(trajectory, quartets, periodic=False))


class Phi(_BackboneDihedral):
    label = "phi"
    atom_columns = PHI_COLUMNS


class Psi(_BackboneDihedral):
    label = "psi"
    atom_columns = PSI_COLUMNS


def assign_basins(phi: Array, psi: Array) -> Array:
    """Indices into `BASINS`, for angles in degrees. The four regions partition the Ramachandran plot."""
    min_alpha_psi, max_alpha_psi = ALPHA_PSI_RANGE
    # The first condition that holds decides.
    conditions = {
        "phi>0": phi >= 0,
        "alpha": (psi > min_alpha_psi) & (psi < max_alpha_psi),
        "beta": phi < MAX_BETA_PHI,
    }
    return np.select(list(conditions.values()), list(map(BASINS.index, conditions)), default=BASINS.index("PII"))
