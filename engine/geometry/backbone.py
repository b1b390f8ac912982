"""The backbone dihedrals of a peptide, from its bond graph, and unique labels for its residues."""

from collections import Counter

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.geometry.bond_graph import get_bond_pairs

# Columns of the result of `find_backbone_atoms`.
PHI_COLUMNS = slice(0, 4)
PSI_COLUMNS = slice(1, 5)
ALPHA_CARBON_COLUMN = 2


def find_backbone_atoms(topology: md.Topology) -> Array:
    """The atoms C–N–Cα–C–N around each α carbon between two amide bonds, of shape (residues, 5)."""
    atoms = list(topology.atoms)
    neighbors: list[list[int]] = [[] for _ in atoms]
    for first, second in get_bond_pairs(topology).tolist():
        neighbors[first].append(second)
        neighbors[second].append(first)

    def list_neighbors(index: int, symbol: str) -> list[int]:
        return [other for other in neighbors[index] if atoms[other].element.symbol == symbol]

    def is_carbonyl(index: int) -> bool:
        # A selection may exclude the oxygen, in which case the atom name is used.
        has_terminal_oxygen = any(len(neighbors[oxygen]) == 1 for oxygen in list_neighbors(index, "O"))
        is_named_carbonyl = atoms[index].name in ("C", "CY") and atoms[index].residue.is_protein
        return len(neighbors[index]) <= 3 and (has_terminal_oxygen or is_named_carbonyl)

    amide_bonds = [
        (atom.index, nitrogen)
        for atom in atoms
        if atom.element.symbol == "C" and is_carbonyl(atom.index)
        for nitrogen in list_neighbors(atom.index, "N")
    ]
    preceding_carbonyl = {nitrogen: carbon for carbon, nitrogen in amide_bonds}
    following_nitrogen = dict(amide_bonds)
    rows = []
    for alpha_carbon, atom in enumerate(atoms):
        if alpha_carbon in following_nitrogen or atom.element.symbol == "N":
            continue
        nitrogens = [other for other in neighbors[alpha_carbon] if other in preceding_carbonyl]
        carbons = [other for other in neighbors[alpha_carbon] if other in following_nitrogen]
        if nitrogens and carbons:
            nitrogen = nitrogens[0]
            carbon = carbons[0]
            rows.append((preceding_carbonyl[nitrogen], nitrogen, alpha_carbon, carbon, following_nitrogen[carbon]))
    return np.array(rows, dtype=int).reshape(-1, 5)


def create_residue_labels(residues: list[md.core.topology.Residue]) -> list[str]:
    """Such as ALA52A. With several chains, B:ALA52A. A label that would still repeat is numbered, as in MOL1/2."""
    labels = list(map(str, residues))
    if len({residue.chain.index for residue in residues}) > 1:
        chain_labels = _create_chain_labels(residues)
        labels = [f"{chain_labels[residue.chain.index]}:{residue}" for residue in residues]
    total_counts = Counter(labels)
    running_counts = Counter[str]()
    for index, label in enumerate(labels):
        running_counts[label] += 1
        if total_counts[label] > 1:
            labels[index] = f"{label}/{running_counts[label]}"
    return labels


def _create_chain_labels(residues: list[md.core.topology.Residue]) -> dict[int, str]:
    """Chain IDs if they are distinct, or else segment IDs, or else one-based chain indices."""
    chain_ids = {residue.chain.index: (residue.chain.chain_id or "").strip() for residue in residues}
    segment_ids = {residue.chain.index: residue.segment_id.strip() for residue in residues}
    for labels in (chain_ids, segment_ids):
        if all(labels.values()) and len(set(labels.values())) == len(labels):
            return labels
    return {index: str(index + 1) for index in chain_ids}
