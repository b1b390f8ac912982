"""Which of a frame's interatomic distances its local model preserves, and how tightly."""

from typing import NamedTuple

import mdtraj as md
import numpy as np
from scipy.sparse import csgraph

from engine.core.types import Array
from engine.features.descriptors import select_anchor_atoms
from engine.geometry import bond_graph
from engine.geometry.contact_search import BEAD_LENGTH_FACTOR, MIN_CONTACT_SEPARATION
from engine.geometry.hydrogen_bonds import HYDROGEN_BOND_CUTOFF_NM, MIN_HYDROGEN_BOND_SEPARATION, find_polar_atoms

HYDROGEN_BOND_STD_NM = 0.011
POLAR_CONTACT_CUTOFF_NM = 0.42
POLAR_CONTACT_STD_NM = 0.035
CONTACT_CUTOFF_NM = 0.38
CONTACT_STD_NM = 0.1
# Repulsion alone would bias the dihedrals between two nearby atoms that touch, so they are restrained both ways.
TOUCHING_DISTANCE_FACTOR = 1.1
TOUCHING_STD_NM = 0.035
# By the number of bonds between two atoms on either side of a macrocycle's closing bond.
CLOSURE_STDS_NM = {1: 0.001, 2: 0.003, 3: 0.01}
# In a rigid fold, contacts alone would let errors in the dihedrals add up to larger motions than the frames have.
MAX_RIGID_RELATIVE_STD = 0.08
MAX_SHAPE_STD_NM = 0.15
MIN_SHAPE_STD_NM = 0.005
MAX_SHAPE_FRAME_COUNT = 500
NO_CUTOFF_NM = 1e6
REPULSION_DISTANCES_NM = (0.36, 0.28, 0.24)
"""The onset of steric repulsion, for a pair with zero, one and two hydrogens."""
POLAR_HYDROGEN_SHRINKAGE_NM = 0.025
POLAR_REPULSION_DISTANCE_NM = 0.3
HYDROGEN_BOND_REPULSION_DISTANCE_NM = 0.185
MIN_REPULSION_SEPARATION = 4
# For atoms that many bonds apart. Their two dihedrals were drawn together, so their distance is already thermal.
ADJACENT_REPULSION_FACTOR = 0.9


class ContactRules(NamedTuple):
    """Each array is (atoms, atoms), in nm."""

    cutoffs: Array
    """A pair that is closer in the frame is restrained to its distance there."""
    stds: Array
    """Of that restraint."""
    repulsion_distances: Array
    """A pair is kept beyond this distance, or beyond that in the frame if it is less."""


def create_contact_rules(topology: md.Topology, positions: Array, is_bead_model: bool) -> ContactRules:
    """`positions` are the training frames."""
    separations, tree_separations = (
        csgraph.dijkstra(graph, unweighted=True, limit=MIN_CONTACT_SEPARATION)
        for graph in (bond_graph.build_bond_graph(topology), bond_graph.build_spanning_tree(topology))
    )
    is_heavy = bond_graph.get_heavy_atom_mask(topology)
    is_donated_hydrogen, is_acceptor = find_polar_atoms(topology)
    can_hydrogen_bond = np.outer(is_donated_hydrogen, is_acceptor) | np.outer(is_acceptor, is_donated_hydrogen)
    is_polar_pair = np.outer(is_acceptor, is_acceptor)
    repulsion_distances = np.select(
        [separations < MIN_REPULSION_SEPARATION, is_polar_pair, can_hydrogen_bond],
        [0.0, POLAR_REPULSION_DISTANCE_NM, HYDROGEN_BOND_REPULSION_DISTANCE_NM],
        np.array(REPULSION_DISTANCES_NM)[np.add.outer(~is_heavy, ~is_heavy, dtype=int)]
        - POLAR_HYDROGEN_SHRINKAGE_NM * np.logical_or.outer(is_donated_hydrogen, is_donated_hydrogen),
    )
    repulsion_distances[separations == MIN_REPULSION_SEPARATION] *= ADJACENT_REPULSION_FACTOR

    scale = BEAD_LENGTH_FACTOR if is_bead_model else 1.0
    is_distant = separations >= MIN_CONTACT_SEPARATION / scale
    can_hydrogen_bond &= separations >= MIN_HYDROGEN_BOND_SEPARATION
    shape_stds = _measure_shape_stds(topology, positions)
    # As (pairs, cutoff, standard deviation). The first that applies to a pair decides.
    rules: list[tuple[Array, Array | float, Array | float]] = [
        *(
            ((separations == count) & (tree_separations > count), NO_CUTOFF_NM, std)
            for count, std in CLOSURE_STDS_NM.items()
        ),
        (can_hydrogen_bond, HYDROGEN_BOND_CUTOFF_NM, HYDROGEN_BOND_STD_NM),
        (~is_distant, TOUCHING_DISTANCE_FACTOR * repulsion_distances, TOUCHING_STD_NM),
        (shape_stds < MAX_SHAPE_STD_NM, NO_CUTOFF_NM, shape_stds),
        (is_polar_pair, POLAR_CONTACT_CUTOFF_NM, POLAR_CONTACT_STD_NM),
        (np.outer(is_heavy, is_heavy), scale * CONTACT_CUTOFF_NM, CONTACT_STD_NM),
    ]
    masks, cutoffs, stds = zip(*rules, strict=True)
    return ContactRules(
        cutoffs=np.select(masks, cutoffs).astype(np.float32),
        stds=np.select(masks, stds).astype(np.float32),
        repulsion_distances=repulsion_distances.astype(np.float32),
    )


def _measure_shape_stds(topology: md.Topology, positions: Array) -> Array:
    """In a rigid fold, the standard deviation of each distance between atoms that cover it. Otherwise infinity."""
    atoms = select_anchor_atoms(topology, positions[0])
    subset = positions[:: len(positions) // MAX_SHAPE_FRAME_COUNT + 1, atoms]
    distances = np.linalg.norm(subset[:, :, None] - subset[:, None], axis=-1)
    stds = np.full((topology.n_atoms, topology.n_atoms), np.inf)
    if np.median(distances.std(axis=0)) < MAX_RIGID_RELATIVE_STD * np.median(distances):
        stds[np.ix_(atoms, atoms)] = distances.std(axis=0)
    return np.maximum(stds, MIN_SHAPE_STD_NM)
