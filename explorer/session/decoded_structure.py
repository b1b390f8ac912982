"""The structure at a latent point, with the measurements that are displayed beside it."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.latent_space import LatentSpace
from engine.core.types import Array
from engine.observables.evaluator import ObservableEvaluator


@dataclass(frozen=True, eq=False, kw_only=True)
class DecodedStructure:
    point: Array
    positions: Array
    """As (atoms, 3), in nm."""
    dihedrals: Array
    """(φ, ψ) in degrees, with one row for each selected residue."""
    radius_of_gyration: float
    free_energy: float
    """In kT, above the most probable training point."""
    is_extrapolated: bool
    nearest_frame_index: int
    """Into the displayed dataset."""
    max_bond_error: float
    """In nm."""
    max_overlap: float
    """As a fraction of the contact distance."""
    is_relaxed: bool


def decode_structure(
    point: Array,
    *,
    latent_space: LatentSpace,
    evaluator: ObservableEvaluator,
    residue_indices: list[int],
    positions: Array | None = None,
    is_relaxed: bool = False,
) -> DecodedStructure:
    """Measure the typical structure at `point`, or else `positions`, which has the shape (1, atoms, 3)."""
    model = latent_space.model
    if positions is None:
        positions = model.decode_latent(point[None]).astype(np.float32)
    values = evaluator.compute_values(positions)
    restraints = model.featurizer.restraints
    return DecodedStructure(
        point=point,
        positions=positions[0],
        dihedrals=np.column_stack([values[name][0, residue_indices] for name in ("phi", "psi")]),
        radius_of_gyration=float(values["rg"][0, 0]),
        free_energy=float(latent_space.compute_relative_free_energy(point[None])[0]),
        is_extrapolated=bool(latent_space.is_extrapolated(point)),
        nearest_frame_index=latent_space.find_nearest_frame(point),
        max_bond_error=float(restraints.compute_max_bond_errors(positions)[0]),
        max_overlap=float(restraints.compute_max_overlaps(positions)[0]),
        is_relaxed=is_relaxed,
    )
