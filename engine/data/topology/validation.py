"""Rejecting frames that cannot belong to their topology."""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.readers.base import FrameBlock
from engine.data.topology.atom_table import AtomTable
from engine.data.topology.neighbors import compute_median_distances
from engine.data.topology.periodic_table import get_letters

TOO_LONG_MESSAGE = "Bonds are ten times too long: the coordinates seem to be in Å, but nm are expected."
TOO_SHORT_MESSAGE = "Bonds are ten times too short: the coordinates seem to be in nm, but Å are expected."
MAX_SAMPLED_ATOM_COUNT = 20_000
MIN_FOURTH_NEIGHBOR_DISTANCE_NM = 0.05
# Covalent bonds in Å are longer than this, and their upper and lower quartiles differ by less than this factor.
MIN_BOND_LENGTH_ANGSTROM = 0.85
MAX_QUARTILE_RATIO = 1.7
# Bonds between beads are longer and softer than covalent ones, and so may differ by a larger factor between inputs.
MAX_COVALENT_LENGTH_NM = 0.22
MAX_COVALENT_LENGTH_RATIO = 1.5
MAX_BEAD_LENGTH_RATIO = 2.5

type AtomFormatter = Callable[[Array], str]


def check_finite(positions: Array, frame_indices: Array, format_atoms: AtomFormatter) -> None:
    """`frame_indices` are indices into the input."""
    if not np.isfinite(positions).all():
        frame, atom, _ = np.argwhere(~np.isfinite(positions))[0]
        location = f"frame {frame_indices[frame] + 1:,}, atom {format_atoms(np.array([atom]))}"
        raise InputError(f"The coordinates are not finite (NaN or infinity) in {location}.")


def check_length_unit(atoms: AtomTable, frames: FrameBlock, bonds: Array) -> None:
    """Reject coordinates that are off by a factor of ten. This also bounds the cost of the neighbor search."""
    positions = frames.positions[0, :MAX_SAMPLED_ATOM_COUNT]
    # Each atom is its own nearest point.
    distances, _ = KDTree(positions).query(positions, k=[2, min(5, len(positions))])
    nearest_distances, fourth_neighbor_distances = distances.T
    if np.median(fourth_neighbor_distances) < MIN_FOURTH_NEIGHBOR_DISTANCE_NM:
        raise InputError(TOO_SHORT_MESSAGE if distances.any() else "All atoms of the first frame are at one position.")
    if len(bonds):
        lengths = compute_median_distances(frames, bonds[:MAX_SAMPLED_ATOM_COUNT])
    else:
        is_hydrogen = atoms.map_names(
            lambda name: get_letters(name)[:1] == "H" and get_letters(name) not in ("HE", "HG")
        )
        lengths = nearest_distances[is_hydrogen[:MAX_SAMPLED_ATOM_COUNT]]
    if len(lengths):
        low, high = np.quantile(lengths, [0.25, 0.75])
        if low > MIN_BOND_LENGTH_ANGSTROM and high < MAX_QUARTILE_RATIO * low:
            raise InputError(TOO_LONG_MESSAGE)


def check_against_reference(
    lengths: Array, reference_lengths: Array, bonds: Array, format_atoms: AtomFormatter
) -> None:
    """Compare the median bond lengths of new frames with those of a run's frames."""
    if not len(bonds):
        return
    ratios = lengths / reference_lengths
    low, high = np.quantile(ratios, [0.25, 0.75])
    # Most bonds are within 20% of ten times, or of a tenth of, their reference length.
    if 8 < low <= high < 12:
        raise InputError(TOO_LONG_MESSAGE)
    if 0.08 < low <= high < 0.12:
        raise InputError(TOO_SHORT_MESSAGE)
    tolerances = np.where(reference_lengths < MAX_COVALENT_LENGTH_NM, MAX_COVALENT_LENGTH_RATIO, MAX_BEAD_LENGTH_RATIO)
    is_impossible = (ratios > tolerances) | (ratios < 1 / tolerances)
    if is_impossible.any():
        raise create_order_error(bonds[is_impossible], lengths[is_impossible], len(bonds), format_atoms)


def create_order_error(bonds: Array, lengths: Array, bond_count: int, format_atoms: AtomFormatter) -> InputError:
    return InputError(
        f"The frames do not fit the topology: {len(bonds):,} of {bond_count:,} bonds have impossible lengths, such as "
        f"{format_atoms(bonds[lengths.argmax()])} at {lengths.max():.3f} nm. The atoms are probably in another order."
    )
