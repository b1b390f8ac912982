"""Dihedral angles: their values, and their conventional names."""

import mdtraj as md
import numpy as np
from scipy import sparse

from engine.core.types import Array
from engine.geometry import bond_graph
from engine.geometry.backbone import (
    ALPHA_CARBON_COLUMN,
    PHI_COLUMNS,
    PSI_COLUMNS,
    create_residue_labels,
    find_backbone_atoms,
)

BACKBONE_SYMBOLS = {("N", "CA"): "φ", ("CA", "C"): "ψ", ("C", "N"): "ω"}
"""By the names of the two central atoms."""
PREFERRED_OUTER_ATOM_NAMES = {"N", "CA", "C", "CH3"}
# A dihedral is ill-conditioned if three of its atoms are nearly collinear.
MIN_BOND_ANGLE_COSINE = np.cos(np.radians(160))


def compute_dihedrals(positions: Array, quartets: Array) -> Array:
    """Signed dihedral angles in radians, of shape (frames, quartets), in the dtype of `positions`."""
    first, second, third, fourth = (positions[:, quartets[:, column]] for column in range(4))
    first_bond = second - first
    axis = third - second
    first_normal = np.cross(first_bond, axis)
    second_normal = np.cross(axis, fourth - third)
    return np.arctan2(
        np.linalg.norm(axis, axis=-1) * np.vecdot(first_bond, second_normal), np.vecdot(first_normal, second_normal)
    )


def find_named_dihedrals(structure: md.Trajectory) -> dict[str, Array]:
    """One quartet for each bond with heavy atoms beyond both ends, by a name such as "φ ALA2" or "SER3 CA–CB"."""
    topology = structure.topology
    atoms = list(topology.atoms)
    pairs = bond_graph.get_bond_pairs(topology)
    pairs = pairs[bond_graph.get_heavy_atom_mask(topology)[pairs].all(axis=1)]
    heavy_graph = bond_graph.build_adjacency_matrix(pairs, topology.n_atoms)
    backbone_dihedrals = _find_backbone_dihedrals(topology)

    dihedrals: dict[str, Array] = {}
    for first, second in sorted(pairs.tolist()):
        if backbone_dihedral := backbone_dihedrals.get(frozenset((first, second))):
            name, quartet = backbone_dihedral
            dihedrals[name] = quartet
            continue
        if (atoms[second].name, atoms[first].name) in BACKBONE_SYMBOLS:
            first, second = second, first
        preceding_atom = _select_outer_atom(structure, heavy_graph, atom=first, partner=second)
        following_atom = _select_outer_atom(structure, heavy_graph, atom=second, partner=first)
        if preceding_atom is None or following_atom is None or preceding_atom == following_atom:
            continue
        name = _format_dihedral_name(atoms[first], atoms[second])
        if name in dihedrals:
            name = f"{name} (atom {first + 1})"
        dihedrals[name] = np.array([preceding_atom, first, second, following_atom])
    return dihedrals


def _find_backbone_dihedrals(topology: md.Topology) -> dict[frozenset[int], tuple[str, Array]]:
    """The name and the quartet of each φ and ψ, by its central bond."""
    backbone = find_backbone_atoms(topology)
    labels = create_residue_labels([topology.atom(index).residue for index in backbone[:, ALPHA_CARBON_COLUMN]])
    dihedrals = {}
    for row, label in zip(backbone, labels, strict=True):
        for symbol, quartet in (("φ", row[PHI_COLUMNS]), ("ψ", row[PSI_COLUMNS])):
            _, first, second, _ = quartet.tolist()
            dihedrals[frozenset((first, second))] = (f"{symbol} {label}", quartet)
    return dihedrals


def _select_outer_atom(structure: md.Trajectory, graph: sparse.csr_array, *, atom: int, partner: int) -> int | None:
    """A neighbor of `atom` that is not collinear with its bond to `partner`, preferably in the backbone."""
    positions = structure.xyz[0]

    def is_collinear(neighbor: int) -> bool:
        bond_vectors = positions[[neighbor, partner]] - positions[atom]
        length_product = np.prod(np.linalg.norm(bond_vectors, axis=1))
        return not bond_vectors[0] @ bond_vectors[1] > MIN_BOND_ANGLE_COSINE * length_product

    candidates = [
        neighbor
        for neighbor in bond_graph.list_neighbors(graph, atom)
        if neighbor != partner and not is_collinear(neighbor)
    ]
    return max(
        candidates, key=lambda index: structure.topology.atom(index).name in PREFERRED_OUTER_ATOM_NAMES, default=None
    )


def _format_dihedral_name(first: md.core.topology.Atom, second: md.core.topology.Atom) -> str:
    if symbol := BACKBONE_SYMBOLS.get((first.name, second.name)):
        return f"{symbol} {first.residue}"
    return f"{first.residue} {first.name}–{second.name}"
