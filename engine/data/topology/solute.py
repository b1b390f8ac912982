"""Separating the solute, with its bound ions and ligands, from the solvent."""

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.readers.base import FrameBlock
from engine.data.topology.neighbors import compute_frame_distances, find_pairs
from engine.data.topology.perception import PerceivedSystem
from engine.geometry import bond_graph

# A small molecule with this many copies is solvent, unless it is bound.
MIN_SOLVENT_COPY_COUNT = 10
BULK_COPY_COUNT = 100
# Amber builds a lipid from three residues.
MAX_SMALL_MOLECULE_RESIDUE_COUNT = 3
ION_CONTACT_CUTOFF_NM = 0.34
LIGAND_CONTACT_CUTOFF_NM = 0.42
MIN_BOUND_FRAME_FRACTION = 0.85
# With fewer frames, a contact may be chance, and so several are required.
MIN_FRAME_COUNT_FOR_ONE_CONTACT = 5
MIN_CONTACT_COUNT_IN_FEW_FRAMES = 3
# If more copies of a solvent than this seem bound, the trajectory is too short for them to exchange.
MAX_BOUND_SOLVENT_COUNT = 3


def label_molecules(system: PerceivedSystem) -> Array:
    return bond_graph.label_components(bond_graph.build_adjacency_matrix(system.bonds.pairs, len(system.atoms)))


def label_species(system: PerceivedSystem, molecule_labels: Array) -> Array:
    """For each molecule, an index that it shares with the molecules of the same composition."""
    symbols = system.elements.symbols
    kinds = np.unique(np.where(symbols == "", system.atoms.names, symbols), return_inverse=True)[1]
    # The sum of a random integer per kind of atom is a hash of the composition.
    kind_hashes = np.random.default_rng(0).integers(2**32, size=kinds.max() + 1)
    return np.unique(np.bincount(molecule_labels, kind_hashes[kinds]), return_inverse=True)[1]


def find_water(system: PerceivedSystem, molecule_labels: Array) -> Array:
    """For each molecule, whether it is water by its name or its composition."""
    symbols = system.elements.symbols
    sizes = np.bincount(molecule_labels)
    oxygen_counts = np.bincount(molecule_labels, symbols == "O")
    hydrogen_counts = np.bincount(molecule_labels, np.isin(symbols, ("H", "D")))
    is_named_water = np.bincount(molecule_labels, system.atoms.is_water) == sizes
    return is_named_water | ((sizes == 3) & (oxygen_counts == 1) & (hydrogen_counts == 2))


def find_solute(system: PerceivedSystem, frames: FrameBlock) -> Array:
    """The atoms of every molecule but water, free ions and the free copies of abundant small molecules."""
    atoms = system.atoms
    molecule_labels = label_molecules(system)
    sizes = np.bincount(molecule_labels)
    species_labels = label_species(system, molecule_labels)
    copy_counts = np.bincount(species_labels)[species_labels]
    residue_counts = np.bincount(np.unique(np.column_stack([molecule_labels, atoms.residue_indices]), axis=0)[:, 0])
    is_biopolymer = np.bincount(molecule_labels, atoms.is_biopolymer) > 0
    is_polymer = (residue_counts > MAX_SMALL_MOLECULE_RESIDUE_COUNT) & atoms.input_topology.has_residue_names
    is_polymer |= is_biopolymer & (residue_counts > 1)
    is_excluded = find_water(system, molecule_labels) | (np.bincount(molecule_labels, system.is_virtual) > 0)

    is_solute = ~is_excluded & (is_polymer | ((sizes > 1) & (copy_counts < MIN_SOLVENT_COPY_COUNT)))
    if not is_solute.any():
        raise InputError("The frames hold only solvent. Give `select` for one molecule, or use `model=liquid`.")
    is_ion = (sizes == 1) & (np.bincount(molecule_labels, system.elements.symbols != "") > 0)
    is_candidate = ~is_excluded & ~is_solute & (is_ion | ((sizes > 1) & (copy_counts < BULK_COPY_COUNT)))
    is_bound = _find_bound_molecules(
        system, frames, molecule_labels, is_solute=is_solute, is_candidate=is_candidate, is_ion=is_ion
    )
    bound_counts = np.bincount(species_labels, is_bound)[species_labels]
    is_bound &= is_ion | (bound_counts <= MAX_BOUND_SOLVENT_COUNT) | (2 * bound_counts > copy_counts)
    return np.flatnonzero((is_solute | is_bound)[molecule_labels])


def _find_bound_molecules(
    system: PerceivedSystem,
    frames: FrameBlock,
    molecule_labels: Array,
    *,
    is_solute: Array,
    is_candidate: Array,
    is_ion: Array,
) -> Array:
    """A molecule is bound if the same pair of heavy atoms stays in contact with the solute."""
    if not is_candidate.any():
        return is_candidate
    is_heavy = ~np.isin(system.elements.symbols, ("H", "D"))
    indices = np.flatnonzero((is_solute | is_candidate)[molecule_labels] & is_heavy)
    pairs = find_pairs(frames, indices, LIGAND_CONTACT_CUTOFF_NM, frame=len(frames.positions) // 2)
    pairs = pairs[is_solute[molecule_labels[pairs]].sum(axis=1) == 1]
    candidates = np.where(is_candidate[molecule_labels[pairs[:, 0]]], *molecule_labels[pairs].T)
    cutoffs = np.where(is_ion[candidates], ION_CONTACT_CUTOFF_NM, LIGAND_CONTACT_CUTOFF_NM)
    is_persistent = (compute_frame_distances(frames, pairs) < cutoffs).mean(axis=0) >= MIN_BOUND_FRAME_FRACTION
    min_contact_count = (
        1 if len(frames.positions) >= MIN_FRAME_COUNT_FOR_ONE_CONTACT else MIN_CONTACT_COUNT_IN_FEW_FRAMES
    )
    return np.bincount(candidates[is_persistent], minlength=len(is_solute)) >= min_contact_count


def is_pure_liquid(system: PerceivedSystem, min_molecule_count: int) -> bool:
    molecule_labels = label_molecules(system)
    is_real = np.bincount(molecule_labels, system.is_virtual) == 0
    species_labels = label_species(system, molecule_labels)[is_real]
    return (
        len(species_labels) >= min_molecule_count
        and len(set(species_labels)) == 1
        and not system.atoms.is_biopolymer.any()
    )
