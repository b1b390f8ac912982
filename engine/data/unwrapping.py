"""From frames as stored to whole molecules, with checks of the periodic box and of every bond."""

import mdtraj as md
import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.readers.base import FrameBlock
from engine.data.topology.neighbors import compute_frame_distances, encode_pairs, find_pairs
from engine.data.topology.validation import AtomFormatter
from engine.geometry import periodic

# No two heavy atoms come this close unless they are bonded.
CLASH_CUTOFF_NM = 0.2
MIN_CLASH_COUNT = 3
# A soft potential lets particles overlap anywhere, and not only across the boundary.
MIN_BOUNDARY_CLASH_RATIO = 10
MAX_CHECKED_FRAME_COUNT = 20
MAX_CHECKED_POSITION_COUNT = 300_000
MAX_RELATIVE_BOND_LENGTH = 2.5
MIN_RELATIVE_BOND_LENGTH = 0.1
BROKEN_FRAME_MESSAGE = "That frame is broken."


def has_periodic_clashes(frames: FrameBlock, heavy_atom_indices: Array, bonds: Array) -> bool:
    """Whether whole molecules overlap their own images, as under a stale box or after a rotational fit."""
    atom_count = frames.positions.shape[1]
    frame_count = int(np.clip(MAX_CHECKED_POSITION_COUNT // atom_count, 1, MAX_CHECKED_FRAME_COUNT))
    bond_codes = encode_pairs(bonds, atom_count)
    direct_count = boundary_count = 0
    for frame in np.unique(np.linspace(0, len(frames.positions) - 1, frame_count, dtype=int)).tolist():
        pairs = find_pairs(frames, heavy_atom_indices, CLASH_CUTOFF_NM, frame)
        pairs = pairs[~np.isin(encode_pairs(pairs, atom_count), bond_codes)]
        is_direct = compute_frame_distances(FrameBlock(frames.positions[[frame]]), pairs)[0] < CLASH_CUTOFF_NM
        direct_count += is_direct.sum()
        boundary_count += (~is_direct).sum()
    return bool(boundary_count >= max(MIN_CLASH_COUNT, MIN_BOUNDARY_CLASH_RATIO * direct_count))


def compute_bond_lengths(positions: Array, bonds: Array) -> Array:
    """Shape (frames, bonds), without periodic images."""
    return md.compute_distances(md.Trajectory(positions, None), bonds, periodic=False)


def check_bond_lengths(
    lengths: Array,
    median_lengths: Array,
    *,
    bonds: Array,
    frame_indices: Array,
    format_atoms: AtomFormatter,
    long_bond_cause: str,
) -> None:
    """Reject a frame in which a bond is far from its median length. `frame_indices` refer to the input."""
    is_too_long = lengths > MAX_RELATIVE_BOND_LENGTH * median_lengths
    is_broken = is_too_long | (lengths < MIN_RELATIVE_BOND_LENGTH * median_lengths)
    if is_broken.any():
        frame, bond = np.argwhere(is_broken)[0]
        cause = long_bond_cause if is_too_long[frame, bond] else BROKEN_FRAME_MESSAGE
        raise InputError(
            f"In frame {frame_indices[frame] + 1:,} the bond {format_atoms(bonds[bond])} is "
            f"{lengths[frame, bond]:.3g} nm long. {cause}"
        )


def create_trajectory(frames: FrameBlock, topology: md.Topology) -> md.Trajectory:
    trajectory = md.Trajectory(frames.positions, topology)
    if frames.boxes is not None:
        trajectory.unitcell_vectors = frames.boxes
        # In the single precision that a reopened run has.
        trajectory.unitcell_lengths = trajectory.unitcell_lengths.astype(np.float32)
        trajectory.unitcell_angles = trajectory.unitcell_angles.astype(np.float32)
    return trajectory


def is_fully_periodic(frames: FrameBlock) -> bool:
    return frames.boxes is not None and bool((periodic.count_periodic_directions(frames.boxes) == 3).all())
