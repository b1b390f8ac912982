"""Insertion codes and particle masses, in types that survive mdtraj's copies, subsets and pickles of a topology."""

from functools import cache
from typing import Self

import mdtraj as md


class ResidueNumber(int):
    """A `resSeq` that prints with its insertion code, so that `str(residue)` is ALA52A."""

    insertion_code: str

    def __new__(cls, number: int, insertion_code: str = "") -> Self:
        instance = super().__new__(cls, number)
        instance.insertion_code = insertion_code
        return instance

    def __str__(self) -> str:
        return f"{int(self)}{self.insertion_code}"


class CustomMassElement(md.element.Element):
    """An element with the mass of a united atom, an isotope or a bead. It bypasses mdtraj's registry of symbols."""

    def __new__(cls, symbol: str, mass: float) -> Self:
        element = md.element.get_by_symbol(symbol)
        return tuple.__new__(cls, (element.atomic_number, element.name, element.symbol, mass, element.radius))

    def __reduce__(self) -> tuple[object, ...]:
        return create_element, (self.symbol, self.mass)


def create_residue_number(number: int, insertion_code: str) -> int:
    return ResidueNumber(number, insertion_code) if insertion_code else int(number)


def get_insertion_code(residue: md.core.topology.Residue) -> str:
    return getattr(residue.resSeq, "insertion_code", "")


@cache
def create_element(symbol: str, mass: float | None = None) -> md.element.Element:
    """Cached, because mdtraj compares elements by identity. The symbol VS stands for a particle without an element."""
    element = md.element.get_by_symbol(symbol)
    return element if mass in (None, element.mass) else CustomMassElement(symbol, mass)
