"""Selections in mdtraj's language, evaluated against the perceived system."""

import re

import mdtraj as md
import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.topology.atom_table import BACKBONE_BEAD_NAMES, AtomTable
from engine.data.topology.attributes import create_element
from engine.data.topology.perception import PerceivedSystem

# A quoted string, or a word with any primes.
TOKEN = re.compile(r""""[^"]*"|'[^']*'|\w+['*]*""")


class _AminoAcid(md.core.topology.Residue):
    is_protein = True


class _Water(md.core.topology.Residue):
    is_water = True


def select_atoms(system: PerceivedSystem, selection: str) -> Array:
    """Virtual sites never match. This changes the topology of `system`, which is the loader's own copy."""
    topology = system.atoms.input_topology.topology
    for atom, symbol, mass in zip(
        topology.atoms, system.elements.symbols.tolist(), system.masses.tolist(), strict=True
    ):
        atom.element = create_element(symbol or "VS", mass)
    _mark_residue_variants(system.atoms)
    try:
        indices = topology.select(TOKEN.sub(_quote_primed_name, selection)).astype(int)
    except Exception as error:
        example = "It uses mdtraj's language, such as 'protein and resid 0 to 9'."
        raise InputError(f"Cannot parse the selection {selection!r}. {example}") from error
    indices = indices[~system.is_virtual[indices]]
    if not len(indices):
        raise InputError(f"The selection {selection!r} matches no atom.")
    return indices


def _mark_residue_variants(atoms: AtomTable) -> None:
    """mdtraj knows amino acids and water by their residue names, and so misses such variants as HID and LYSH."""
    backbone_counts = np.bincount(atoms.residue_indices, np.isin(atoms.names, ("N", "CA", "C")))
    is_backbone_bead = atoms.is_biopolymer & np.isin(atoms.names, BACKBONE_BEAD_NAMES)
    is_amino_acid = (backbone_counts[atoms.residue_indices] == 3) | is_backbone_bead
    for mask, residue_class in ((is_amino_acid, _AminoAcid), (atoms.is_water, _Water)):
        for index in np.flatnonzero(mask).tolist():
            atoms.input_topology.topology.atom(index).residue.__class__ = residue_class


def _quote_primed_name(token: re.Match[str]) -> str:
    """mdtraj takes the prime of C1' for the start of a string."""
    text = token.group()
    is_primed_name = not text.startswith(('"', "'")) and text.endswith(("'", "*"))
    return f'"{text}"' if is_primed_name else text
