"""Coarse-grained particles: recognizing them, and finding their bonds where the topology has none."""

import re

import numpy as np
from scipy.sparse import csgraph

from engine.core.types import Array
from engine.data.readers.base import FrameBlock
from engine.data.topology.atom_table import BACKBONE_BEAD_NAMES, AtomTable
from engine.data.topology.neighbors import NeighborPairs, compute_frame_distances, find_pairs
from engine.data.topology.periodic_table import COVALENT_RADII, METAL_RADIUS, get_letters
from engine.geometry import bond_graph

MAX_COVALENT_BOND_NM = 0.195
MIN_UNBONDED_FRACTION = 0.7
# Atoms with these names can have longer covalent bonds, as in Br₂ or an iron–sulfur cluster.
LARGE_ATOM_RADII = {symbol.upper(): COVALENT_RADII[symbol] for symbol in ("Cl", "Br", "I", "S", "Se", "Si", "P")}
LARGE_ATOM_RADII |= dict.fromkeys(("FE", "MN", "CU", "MO", "NI"), METAL_RADIUS)
MAX_BOND_LENGTH_IN_RADII = 2.2
ATOMISTIC_NAME = re.compile(r"CA|CB|P|N|C|O|[CO]\d['*]")
MAX_BEAD_BOND_NM = 0.8
MAX_RELATIVE_BOND_LENGTH = 1.5
# A backbone bond that is longer than the others on average is a gap of missing residues.
MAX_RELATIVE_MEAN_BOND_LENGTH = 1.25
MAX_RELATIVE_STD = 0.15
# The cost of a candidate bond is its mean length plus this many standard deviations.
STD_COST_WEIGHT = 3
# In a liquid too, consecutive particles are sometimes neighbors. In a polymer most of them are.
MIN_LINKED_FRACTION = 0.78
MIN_ELASTIC_BOND_NM = 0.5


def find_isolated_particles(atoms: AtomTable, neighbors: NeighborPairs, is_candidate: Array) -> Array:
    """The particles of residues that are mostly without covalent bonds: beads, ions and noble gases."""
    radii = atoms.map_names(lambda name: LARGE_ATOM_RADII.get(get_letters(name), 0))
    cutoffs = np.maximum(MAX_COVALENT_BOND_NM, MAX_BOND_LENGTH_IN_RADII * radii)
    is_unbonded = is_candidate & (neighbors.nearest.distances > cutoffs)
    # Two beads are sometimes as close as two atoms, so the other particles of the same name count too.
    name_indices = np.unique(atoms.names, return_inverse=True)[1]
    is_unbonded_name = np.bincount(name_indices, is_unbonded) > MIN_UNBONDED_FRACTION * np.bincount(name_indices)
    is_unbonded |= is_candidate & is_unbonded_name[name_indices] & (atoms.residue_sizes > 1)
    unbonded_counts = np.bincount(atoms.residue_indices, is_unbonded)
    is_unbonded_residue = 2 * unbonded_counts > np.bincount(atoms.residue_indices, is_candidate)
    return is_candidate & is_unbonded_residue[atoms.residue_indices]


def find_trace_atoms(atoms: AtomTable, is_bead: Array) -> Array:
    """The beads that are real atoms, as in a Cα trace, and so keep the element of their name."""
    is_polymer_bead = is_bead & atoms.is_biopolymer
    has_atomistic_name = atoms.map_names(lambda name: bool(ATOMISTIC_NAME.fullmatch(name)))
    return is_polymer_bead & has_atomistic_name[is_polymer_bead].all()


def drop_elastic_network(atoms: AtomTable, bonds: Array, lengths: Array) -> Array:
    """An elastic network restrains a fold, and is not part of the chain."""
    separations = np.abs(np.diff(atoms.residue_indices[bonds], axis=1))[:, 0]
    is_backbone_pair = np.isin(atoms.names[bonds], BACKBONE_BEAD_NAMES).all(axis=1)
    is_elastic = (is_backbone_pair & (separations > 1)) | ((lengths > MIN_ELASTIC_BOND_NM) & (separations > 2))
    return bonds[~is_elastic]


def infer_bead_bonds(atoms: AtomTable, frames: FrameBlock, beads: Array) -> Array:
    """A spanning tree of the stiffest short distances in each residue, and links between consecutive residues."""
    pairs = find_pairs(frames, beads, MAX_BEAD_BOND_NM)
    separations = np.abs(np.diff(atoms.residue_indices[pairs], axis=1))[:, 0]
    pairs = pairs[separations <= 1]
    separations = separations[separations <= 1]
    distances = compute_frame_distances(frames, pairs)
    costs = distances.mean(axis=0) + STD_COST_WEIGHT * distances.std(axis=0)
    is_internal = (separations == 0) & (distances.max(axis=0) < MAX_BEAD_BOND_NM)
    tree = csgraph.minimum_spanning_tree(
        bond_graph.build_adjacency_matrix(pairs[is_internal], len(atoms), costs[is_internal])
    )
    is_link = separations == 1
    links = _link_residues(atoms, beads, pairs=pairs[is_link], distances=distances[:, is_link], costs=costs[is_link])
    return np.vstack([np.column_stack(tree.nonzero()), links])


def _link_residues(atoms: AtomTable, beads: Array, *, pairs: Array, distances: Array, costs: Array) -> Array:
    """Of the `pairs` between consecutive residues, the one of lowest cost, if its length is that of a bond."""
    is_backbone = np.isin(atoms.names, BACKBONE_BEAD_NAMES)
    has_backbone = np.bincount(atoms.residue_indices, is_backbone)[atoms.residue_indices] > 0
    is_eligible = (is_backbone | ~has_backbone)[pairs].all(axis=1)
    is_eligible &= distances.std(axis=0) < MAX_RELATIVE_STD * distances.mean(axis=0)
    # A solvent bead may follow the last residue of a protein.
    is_eligible &= np.equal(*atoms.is_biopolymer[pairs].T) | np.equal(*atoms.names[pairs].T)
    order = np.flatnonzero(is_eligible)[np.argsort(costs[is_eligible])]
    best_links = order[np.unique(atoms.residue_indices[pairs[order]].min(axis=1), return_index=True)[1]]

    # All amino acids form one class, and so do the residues of each other name.
    classes = np.where(atoms.is_biopolymer, "", atoms.residue_names)
    accepted = [np.empty(0, dtype=int)]
    for name in np.unique(classes[beads]):
        links = best_links[(classes[pairs[best_links]] == name).any(axis=1)]
        residue_count = len(np.unique(atoms.residue_indices[beads[classes[beads] == name]]))
        if len(links):
            median_length = np.median(distances[:, links])
            links = links[distances[:, links].max(axis=0) < MAX_RELATIVE_BOND_LENGTH * median_length]
            links = links[distances[:, links].mean(axis=0) < MAX_RELATIVE_MEAN_BOND_LENGTH * median_length]
        accepted.append(links if not name or len(links) >= MIN_LINKED_FRACTION * (residue_count - 1) else links[:0])
    # A link between two classes, such as a polymer and its end group, must be accepted by both.
    links, counts = np.unique(np.concatenate(accepted), return_counts=True)
    return pairs[links[counts == np.where(classes[pairs[links, 0]] == classes[pairs[links, 1]], 1, 2)]]
