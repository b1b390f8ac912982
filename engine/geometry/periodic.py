"""Periodic boxes: their standard form, minimum images, and making molecules whole.

A box has one lattice vector per row, and is lower triangular in its standard form.
"""

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from engine.core.parallel import divide_rounding_up
from engine.core.types import Array
from engine.geometry import bond_graph

# Programs write a box of zeros, or of 1 Å, for a non-periodic system.
MIN_EDGE_NM = 0.11
# The edge of a non-periodic direction. It is more than twice any interatomic distance.
OPEN_EDGE_NM = 1000.0
# Slightly below one half, so that a tilt is still valid after it is printed with ten digits.
MAX_TILT_FRACTION = 0.5 - 1e-8
CONTACT_CUTOFF_NM = 0.45
REPRESENTATIVE_ATOM_COUNT = 24
CONTACT_BATCH_SIZE = 1000


def standardize_boxes(positions: Array, boxes: Array) -> tuple[Array, Array]:
    """Rotate each frame so that its box is lower triangular, and give non-periodic directions `OPEN_EDGE_NM`."""
    boxes = np.nan_to_num(boxes.astype(float), posinf=0, neginf=0)
    is_periodic = np.linalg.norm(boxes, axis=2) > MIN_EDGE_NM
    boxes[~is_periodic] = 0
    for frame in np.flatnonzero(is_periodic.any(axis=1) & ~is_periodic.all(axis=1)):
        boxes[frame, ~is_periodic[frame]] = OPEN_EDGE_NM * _find_open_directions(boxes[frame], is_periodic[frame])
    volumes = np.linalg.det(boxes)
    boxes[np.abs(volumes) < MIN_EDGE_NM**3] = OPEN_EDGE_NM * np.eye(3)
    # Negating one lattice vector makes a left-handed box right-handed.
    boxes[volumes < 0, 2] *= -1
    if np.triu(boxes, 1).any() or (np.einsum("fii->fi", boxes) < 0).any():
        rotations, upper_triangular = np.linalg.qr(boxes.mT)
        signs = np.sign(np.einsum("fii->fi", upper_triangular))[:, None]
        positions = (positions @ (rotations * signs)).astype(np.float32)
        boxes = upper_triangular.mT * signs
    return positions, boxes


def count_periodic_directions(boxes: Array) -> Array:
    return (np.linalg.norm(boxes, axis=-1) < OPEN_EDGE_NM - 1).sum(axis=-1)


def reduce_box(box: Array) -> Array:
    """The same lattice with each tilt strictly within half an edge, as LAMMPS and OpenMM require."""
    box = np.array(box, dtype=float)
    for row, axis in ((2, 1), (2, 0), (1, 0)):
        box[row] -= np.rint(box[row, axis] / box[axis, axis]) * box[axis]
        max_tilt = MAX_TILT_FRACTION * box[axis, axis]
        box[row, axis] = np.clip(box[row, axis], -max_tilt, max_tilt)
    return box


def compute_lattice_shifts(displacements: Array, boxes: Array) -> Array:
    """The lattice vector nearest to each displacement (frames, n, 3). It is exact within half a box height."""
    shifts = np.zeros_like(displacements)
    for axis in (2, 1, 0):
        image_counts = np.rint((displacements - shifts)[..., axis] / boxes[:, None, axis, axis])
        shifts += image_counts[..., None] * boxes[:, None, axis]
    return shifts


def find_neighbor_pairs(positions: Array, box: Array | None, cutoff: float) -> Array:
    """The pairs (i, j) with i < j that are within `cutoff`, for the `positions` (atoms, 3) of one frame.

    This does not use `build_neighbor_lists`, because importing Numba would double the memory of loading.
    """
    atom_count = len(positions)
    if box is None or not atom_count:
        return KDTree(positions).query_pairs(cutoff, output_type="ndarray")
    inverse_box = np.linalg.inv(box)
    fractional_positions = positions @ inverse_box % 1
    atom_indices = np.arange(atom_count)
    # The box is padded with the images that lie within `cutoff` of its faces.
    for axis, margin in enumerate(cutoff * np.linalg.norm(inverse_box, axis=0)):
        is_low = fractional_positions[:, axis] < margin
        is_high = fractional_positions[:, axis] > 1 - margin
        shift = np.eye(3)[axis]
        fractional_positions = np.vstack(
            [fractional_positions, fractional_positions[is_low] + shift, fractional_positions[is_high] - shift]
        )
        atom_indices = np.r_[atom_indices, atom_indices[is_low], atom_indices[is_high]]
    image_pairs = KDTree(fractional_positions @ box).query_pairs(cutoff, output_type="ndarray")
    pairs = atom_indices[image_pairs[image_pairs[:, 0] < atom_count]]
    pair_codes = np.unique(pairs[pairs[:, 0] < pairs[:, 1]] @ [atom_count, 1])
    return np.column_stack(np.divmod(pair_codes, atom_count))


def make_molecules_whole(positions: Array, boxes: Array, bonds: Array) -> Array:
    """Move each atom in place to its image nearest its parent in the bond graph. Returns a mask of changed frames."""
    graph = bond_graph.build_adjacency_matrix(bonds, positions.shape[1])
    roots = np.unique_all(bond_graph.label_components(graph)).indices
    depths, parents, _ = csgraph.dijkstra(graph, indices=roots, min_only=True, return_predecessors=True)
    is_changed = np.zeros(len(positions), dtype=bool)
    for depth in range(1, int(depths.max()) + 1):
        atoms = np.flatnonzero(depths == depth)
        shifts = compute_lattice_shifts(positions[:, atoms] - positions[:, parents[atoms]], boxes)
        positions[:, atoms] -= shifts
        is_changed |= shifts.any(axis=(1, 2))
    return is_changed


def gather_molecules(positions: Array, boxes: Array, bonds: Array) -> Array:
    """Move each whole molecule in place to its image nearest the larger ones. Returns a mask of changed frames."""
    labels = bond_graph.label_components(bond_graph.build_adjacency_matrix(bonds, positions.shape[1]))
    largest_label, *other_labels = np.argsort(-np.bincount(labels), kind="stable")
    anchor_atoms = np.flatnonzero(labels == largest_label)
    is_changed = np.zeros(len(positions), dtype=bool)
    for label in other_labels:
        atoms = np.flatnonzero(labels == label)
        shifts = _find_contact_shifts(positions, boxes, atoms, anchor_atoms)
        positions[:, atoms] -= shifts[:, None]
        is_changed |= shifts.any(axis=1)
        anchor_atoms = np.r_[anchor_atoms, atoms]
    return is_changed


def _find_open_directions(box: Array, is_periodic: Array) -> Array:
    """Unit vectors orthogonal to the periodic lattice vectors, one for each non-periodic direction."""
    is_axis_aligned = not np.triu(box, 1).any() and not box[:, ~is_periodic].any()
    if is_axis_aligned:
        return np.eye(3)[~is_periodic]
    return np.linalg.svd(box).Vh[is_periodic.sum() :]


def _find_contact_shifts(positions: Array, boxes: Array, atoms: Array, anchor_atoms: Array) -> Array:
    """For each frame, the lattice shift of the closest pair between subsamples of `atoms` and `anchor_atoms`.

    Centroids are not used, since those of two bound chains can be more than half a box apart.
    """
    sampled_atoms = atoms[:: divide_rounding_up(len(atoms), REPRESENTATIVE_ATOM_COUNT)]
    anchor_stride = divide_rounding_up(len(anchor_atoms) * len(sampled_atoms), REPRESENTATIVE_ATOM_COUNT**2)
    sampled_anchors = anchor_atoms[::anchor_stride]
    frame_shifts = np.zeros((len(positions), 3), positions.dtype)
    for start in range(0, len(positions), CONTACT_BATCH_SIZE):
        frames = slice(start, start + CONTACT_BATCH_SIZE)
        displacements = positions[frames, sampled_atoms, None] - positions[frames, sampled_anchors][:, None]
        displacements = displacements.reshape(len(displacements), -1, 3)
        pair_shifts = compute_lattice_shifts(displacements, boxes[frames])
        distances = np.linalg.norm(displacements - pair_shifts, axis=2)
        frame_shifts[frames] = pair_shifts[np.arange(len(pair_shifts)), distances.argmin(axis=1)]
    # A complex that is in contact in every frame is already assembled, even if its box is too small for it.
    shifted_frames = np.flatnonzero(frame_shifts.any(axis=1))
    if all(_has_contact(positions[frame, atoms], positions[frame, anchor_atoms]) for frame in shifted_frames):
        return np.zeros_like(frame_shifts)
    return frame_shifts


def _has_contact(first_positions: Array, second_positions: Array) -> bool:
    distances, _ = KDTree(second_positions).query(first_positions, distance_upper_bound=CONTACT_CUTOFF_NM)
    return bool(np.isfinite(distances).any())
