"""The topology of the selected atoms."""

import mdtraj as md
import numpy as np
from scipy.sparse import csgraph

from engine.core.types import Array
from engine.data.topology.attributes import create_element
from engine.data.topology.perception import PerceivedSystem
from engine.data.topology.solute import find_water, label_molecules
from engine.geometry import bond_graph


def build_topology(system: PerceivedSystem, selected_indices: Array) -> md.Topology:
    atoms = system.atoms
    symbols = system.elements.symbols
    molecule_labels = label_molecules(system)
    is_water = find_water(system, molecule_labels)
    topology = md.Topology()
    previous_index = -1
    for index in selected_indices.tolist():
        source_residue = atoms.input_topology.topology.atom(index).residue
        name = str(atoms.names[index])
        if not atoms.input_topology.has_residue_names:
            if previous_index < 0:
                chain = topology.add_chain()
            if previous_index < 0 or molecule_labels[index] != molecule_labels[previous_index]:
                residue_name = "HOH" if is_water[molecule_labels[index]] else "MOL"
                residue = topology.add_residue(residue_name, chain, topology.n_residues + 1)
            name = f"{symbols[index] or 'B'}{name}" if name.isdigit() else name
        elif previous_index < 0 or atoms.residue_indices[index] != atoms.residue_indices[previous_index]:
            if previous_index < 0 or _is_chain_start(system, molecule_labels, index, previous_index):
                chain = topology.add_chain(source_residue.chain.chain_id)
            residue = topology.add_residue(source_residue.name, chain, source_residue.resSeq, source_residue.segment_id)
        topology.add_atom(name, create_element(str(symbols[index]) or "VS", float(system.masses[index])), residue)
        previous_index = index
    bonds = reindex_bonds(system.bonds.pairs, selected_indices)
    for first, second in np.vstack([bonds, _link_fragments(system, selected_indices, bonds)]).tolist():
        topology.add_bond(topology.atom(first), topology.atom(second))
    return topology


def reindex_bonds(bonds: Array, atoms: Array) -> Array:
    """The bonds among the ascending `atoms`, as indices into them."""
    return np.searchsorted(atoms, bonds[np.isin(bonds, atoms).all(axis=1)])


def add_bridging_atoms(system: PerceivedSystem, selected_indices: Array) -> Array:
    """The selected atoms, and those that join the selected fragments of each molecule into a connected graph."""
    molecule_labels = label_molecules(system)
    roots = selected_indices[np.unique(molecule_labels[selected_indices], return_index=True)[1]]
    graph = bond_graph.build_adjacency_matrix(system.bonds.pairs, len(molecule_labels))
    _, parents, _ = csgraph.dijkstra(graph, indices=roots, min_only=True, return_predecessors=True)
    is_included = np.zeros(len(molecule_labels), dtype=bool)
    frontier = selected_indices
    while len(frontier):
        is_included[frontier] = True
        frontier = np.unique(parents[frontier])
        frontier = frontier[frontier >= 0]
        frontier = frontier[~is_included[frontier]]
    return np.flatnonzero(is_included)


def _is_chain_start(system: PerceivedSystem, molecule_labels: Array, index: int, previous_index: int) -> bool:
    """A format without chains, such as GRO, shows a new one by a molecule whose residue numbers start again."""
    residue, previous_residue = (
        system.atoms.input_topology.topology.atom(atom).residue for atom in (index, previous_index)
    )
    is_renumbered = (
        residue.resSeq <= previous_residue.resSeq and molecule_labels[index] != molecule_labels[previous_index]
    )
    return residue.chain is not previous_residue.chain or (is_renumbered and not system.atoms.is_water[index])


def _link_fragments(system: PerceivedSystem, selected_indices: Array, bonds: Array) -> Array:
    """Pseudo-bonds across a few dropped atoms, which make a chain of a selection such as `name CA`."""
    all_bonds = system.bonds.pairs
    residues = system.atoms.residue_indices
    graph = bond_graph.build_adjacency_matrix(all_bonds, len(residues))
    fragment_count, fragment_labels = csgraph.connected_components(
        bond_graph.build_adjacency_matrix(bonds, len(selected_indices))
    )
    # Each dropped atom belongs to the nearest selected one. A bond between two such regions is a candidate link.
    depths, _, nearest_selected = csgraph.dijkstra(
        graph, indices=selected_indices, min_only=True, return_predecessors=True
    )
    crossing = all_bonds[(nearest_selected[all_bonds] >= 0).all(axis=1)]
    ends = np.searchsorted(selected_indices, nearest_selected[crossing])
    is_candidate = fragment_labels[ends[:, 0]] != fragment_labels[ends[:, 1]]
    # A path through a residue without a selected atom is a gap.
    is_candidate &= (
        (residues[crossing][:, :, None] == residues[selected_indices[ends]][:, None]).any(axis=2).all(axis=1)
    )
    ends = ends[is_candidate]
    path_lengths = depths[crossing[is_candidate]].sum(axis=1) + 1
    if not len(ends):
        return np.empty((0, 2), dtype=int)
    from scipy.cluster.hierarchy import DisjointSet

    forest = DisjointSet(range(fragment_count))
    links = [
        pair for pair in ends[np.argsort(path_lengths, kind="stable")] if forest.merge(*fragment_labels[pair].tolist())
    ]
    return np.array(links)
