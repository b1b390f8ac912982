"""The error of each dihedral's histogram, for any molecule. It uses none of Grainscope's code."""

from collections.abc import Iterator
from dataclasses import dataclass

import mdtraj as md
import numpy as np
from numpy.typing import NDArray

BIN_WIDTH_DEG = 30
ROTOR_HYDROGEN_COUNT = 3


@dataclass(frozen=True)
class Dihedral:
    atom_indices: tuple[int, int, int, int]
    period_deg: int
    """120 about the bond of a methyl or an ammonium group, and otherwise 360."""
    label: str


def compute_total_variations(samples: md.Trajectory, reference: md.Trajectory) -> dict[str, float]:
    """For the label of each dihedral, the total variation distance between its two histograms."""
    return {
        dihedral.label: float(
            np.abs(_compute_histogram(samples, dihedral) - _compute_histogram(reference, dihedral)).sum() / 2
        )
        for dihedral in iterate_dihedrals(reference.topology)
    }


def iterate_dihedrals(topology: md.Topology) -> Iterator[Dihedral]:
    """One for each bond that has further atoms at both ends. Its outer atoms are heavy where possible."""
    is_hydrogen = [atom.element.symbol == "H" for atom in topology.atoms]
    neighbors: list[set[int]] = [set() for _ in topology.atoms]
    for first, second in topology.bonds:
        neighbors[first.index].add(second.index)
        neighbors[second.index].add(first.index)

    for first, second in topology.bonds:
        ends = (neighbors[first.index] - {second.index}, neighbors[second.index] - {first.index})
        if not all(ends):
            continue
        start, stop = (min(end, key=lambda index: (is_hydrogen[index], index)) for end in ends)
        is_rotor = any(sum(is_hydrogen[index] for index in end) == ROTOR_HYDROGEN_COUNT for end in ends)
        yield Dihedral(
            atom_indices=(start, first.index, second.index, stop),
            period_deg=360 // ROTOR_HYDROGEN_COUNT if is_rotor else 360,
            label=f"{first}–{second}",
        )


def _compute_histogram(frames: md.Trajectory, dihedral: Dihedral) -> NDArray[np.floating]:
    angles_deg = np.degrees(md.compute_dihedrals(frames, [dihedral.atom_indices], periodic=False)[:, 0])
    bin_count = dihedral.period_deg // BIN_WIDTH_DEG
    bin_indices = np.floor(angles_deg / BIN_WIDTH_DEG).astype(int) % bin_count
    return np.bincount(bin_indices, minlength=bin_count) / len(frames)
