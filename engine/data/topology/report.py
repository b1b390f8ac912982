"""The errors and notes that topology perception gives for the selected atoms."""

from collections import Counter

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.readers.base import FrameBlock
from engine.data.topology.neighbors import compute_median_distances
from engine.data.topology.perception import PerceivedSystem
from engine.data.topology.validation import create_order_error

MAX_LISTED_NAME_COUNT = 6
MAX_BARE_CARBON_MASS = 12.5
# No bond of an sp or sp² carbon with two neighbors or fewer is this long.
MIN_SATURATED_BOND_NM = 0.146


def check_selected_atoms(system: PerceivedSystem, selected_indices: Array, frames: FrameBlock) -> None:
    impossible = _filter_bonds(system.bonds.impossible, selected_indices)
    if len(impossible):
        lengths = compute_median_distances(frames, impossible)
        bond_count = len(_filter_bonds(system.bonds.pairs, selected_indices))
        raise create_order_error(impossible, lengths, bond_count, system.atoms.format_atoms)
    unknown = selected_indices[
        (system.elements.symbols[selected_indices] == "") & ~system.is_isolated[selected_indices]
    ]
    if len(unknown):
        names = np.unique(system.atoms.names[unknown]).tolist()
        raise InputError(
            f"The element of the atoms named {_format_list(names)} is unknown. Give a topology with elements or "
            f"masses, or state it with `elements`, as in {names[0]}=C."
        )


def list_notes(system: PerceivedSystem, selected_indices: Array, frames: FrameBlock) -> list[str]:
    notes = [_format_dropped_atoms(system, selected_indices)] if len(selected_indices) < len(system.atoms) else []
    for action, all_bonds in (
        ("Opened a gap in the chain", system.bonds.opened),
        ("Added a bond that the topology lacks", system.bonds.added),
    ):
        if len(bonds := _filter_bonds(all_bonds, selected_indices)):
            remainder = f" and {len(bonds) - 1:,} more" if len(bonds) > 1 else ""
            notes.append(f"{action}: {system.atoms.format_atoms(bonds[0])}{remainder}.")
    return notes + _list_element_notes(system, selected_indices, frames)


def _format_dropped_atoms(system: PerceivedSystem, selected_indices: Array) -> str:
    is_dropped = ~np.isin(np.arange(len(system.atoms)), selected_indices)
    labels = system.atoms.residue_names if system.atoms.input_topology.has_residue_names else system.atoms.names
    counts = Counter(labels[is_dropped & ~system.is_virtual].tolist())
    parts = [f"atoms of {_format_list([name for name, _ in counts.most_common()])}"] if counts else []
    if site_count := system.is_virtual.sum():
        parts.append(f"{site_count:,} virtual sites or Drude particles")
    return f"Kept {len(selected_indices):,} of {len(system.atoms):,} atoms; dropped {', and '.join(parts)}."


def _list_element_notes(system: PerceivedSystem, selected_indices: Array, frames: FrameBlock) -> list[str]:
    names = system.atoms.names
    elements = system.elements
    notes = []
    ambiguous = selected_indices[elements.alternatives[selected_indices] != ""]
    if len(ambiguous):
        descriptions = dict.fromkeys(
            f"{names[index]} as {elements.symbols[index]} and not {elements.alternatives[index]}" for index in ambiguous
        )
        example = f"{names[ambiguous[0]]}={elements.alternatives[ambiguous[0]]}"
        notes.append(
            f"The element is ambiguous: took {_format_list(list(descriptions))}. "
            f"`elements` overrides it, as in {example}."
        )
    if len(inferred := selected_indices[elements.is_from_geometry[selected_indices]]):
        assignments = sorted({f"{names[index]}={elements.symbols[index]}" for index in inferred})
        notes.append(f"Inferred elements from bond lengths: {_format_list(assignments)}. `elements` overrides them.")
    if len(massless := selected_indices[system.masses[selected_indices] == 0]):
        example = f"{names[massless[0]]}=VALUE"
        notes.append(
            "Particles of unknown mass are weighted equally. "
            f"`elements` sets an element or a mass in Da, as in {example}."
        )
    if len(carbons := _find_bare_united_atoms(system, selected_indices, frames)):
        example = f"{names[carbons[0]]}=CH2"
        notes.append(
            "The topology has no masses for united atoms, so they are bare carbons. "
            f"`elements` sets one, as in {example}."
        )
    return notes


def _find_bare_united_atoms(system: PerceivedSystem, selected_indices: Array, frames: FrameBlock) -> Array:
    """Saturated carbons that lack both their hydrogens and the mass of those."""
    carbons = selected_indices[
        (system.elements.symbols[selected_indices] == "C") & (system.masses[selected_indices] < MAX_BARE_CARBON_MASS)
    ]
    degrees = np.bincount(system.bonds.pairs.ravel(), minlength=len(system.atoms))
    carbons = carbons[(degrees[carbons] <= 2) & ~system.is_isolated[carbons] & (system.atoms.names[carbons] != "CA")]
    bonds = _filter_bonds(system.bonds.pairs, carbons)
    is_long = compute_median_distances(frames, bonds) > MIN_SATURATED_BOND_NM
    return np.setdiff1d(np.intersect1d(carbons, bonds[is_long]), bonds[~is_long])


def _filter_bonds(bonds: Array, atoms: Array) -> Array:
    return bonds[np.isin(bonds, atoms).any(axis=1)]


def _format_list(items: list[str]) -> str:
    return ", ".join(items[:MAX_LISTED_NAME_COUNT]) + (", …" if len(items) > MAX_LISTED_NAME_COUNT else "")
