"""The option `elements`, with which a user overrides elements and masses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.readers.base import get_element
from engine.data.topology.atom_table import AtomTable
from engine.data.topology.periodic_table import HYDROGEN_MASS

UNITED_ATOM = re.compile(r"(?P<symbol>[CNOS])H(?P<hydrogen_count>[1-4]?)")


@dataclass(frozen=True, eq=False)
class Overrides:
    is_overridden: Array
    symbols: Array
    """An empty string for a bead or a virtual site."""
    masses: Array
    """0 for a virtual site."""


def parse_overrides(atoms: AtomTable, elements: Mapping[str, str | float]) -> Overrides:
    """A key is an atom name, a LAMMPS type or RESIDUE:NAME. See `_parse_value` for the values."""
    overrides = Overrides(
        is_overridden=np.zeros(len(atoms), bool), symbols=np.full(len(atoms), "", "U2"), masses=np.zeros(len(atoms))
    )
    # The more specific keys come last, and so take precedence.
    for key in sorted(elements, key=lambda key: ":" in str(key)):
        residue_name, _, name = str(key).rpartition(":")
        is_match = (atoms.names == name) & ((atoms.residue_names == residue_name) | (not residue_name))
        if not is_match.any():
            raise InputError(f"`elements` names {key!r}, but no atom has that name.")
        overrides.is_overridden[is_match] = True
        overrides.symbols[is_match], overrides.masses[is_match] = _parse_value(str(elements[key]))
    return overrides


def _parse_value(value: str) -> tuple[str, float]:
    """The symbol and mass of "virtual", a bead's mass, a united atom or an element."""
    if value == "virtual":
        return "", 0.0
    if re.fullmatch(r"\d+\.?\d*", value) and float(value) > 0:
        return "", float(value)
    if match := UNITED_ATOM.fullmatch(value):
        return match["symbol"], get_element(match["symbol"]).mass + int(match["hydrogen_count"] or 1) * HYDROGEN_MASS
    if (element := get_element(value)).atomic_number:
        return element.symbol, element.mass
    raise InputError(
        f"A value of `elements` cannot be {value!r}. Give a symbol such as Cl, a united atom such as CH2, "
        "a bead's mass in Da, or virtual."
    )
