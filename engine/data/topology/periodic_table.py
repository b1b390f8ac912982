"""Covalent radii, and the elements that a name or a mass may stand for."""

import re
from functools import cache

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.data.readers.base import get_element

# Cordero et al. (2008), in nm.
NONMETAL_RADII = {
    "H": 0.031, "D": 0.031, "B": 0.084, "C": 0.076, "N": 0.071, "O": 0.066, "F": 0.057, "Si": 0.111,
    "P": 0.107, "S": 0.105, "Cl": 0.102, "As": 0.119, "Se": 0.120, "Br": 0.120, "I": 0.139,
}  # fmt: skip
NOBLE_GASES = ("He", "Ne", "Ar", "Kr", "Xe", "Rn")
# About the radius of iron, which is close enough to recognize a bond to any metal.
METAL_RADIUS = 0.135
COVALENT_RADII = NONMETAL_RADII | {"Li": 0.128, "Na": 0.166, "K": 0.203, "Ca": 0.176}
# The elements that the name of an atom within a molecule may start with. Others need an element column or a mass.
ONE_LETTER_ELEMENTS = ("H", "D", "C", "N", "O", "S", "P", "F", "I", "B")
TWO_LETTER_ELEMENTS = (
    "Cl", "Br", "Si", "Se", "As", "Li", "Na", "Mg", "Al", "Ca", "Mn", "Fe", "Co", "Ni", "Cu", "Zn",
    "Mo", "Ru", "Rh", "Pd", "Ag", "Sn", "Ir", "Pt", "Au",
)  # fmt: skip
ION_NAMES = {
    "SOD": "Na", "POT": "K", "CLA": "Cl", "CAL": "Ca", "CES": "Cs", "LIT": "Li", "RUB": "Rb", "BAR": "Ba",
    "CAD": "Cd", "IOD": "I",
}  # fmt: skip
# As the name of a lone particle, these are Martini beads or dummies far more often than elements.
BEAD_NAMES = {"W", "B", "D", "U", "V", "Y", "SC", "VS", "PO", "BA", "TC", "SN", "SM"}
HYDROGEN_MASS = md.element.hydrogen.mass
MAX_HYDROGEN_COUNTS = {"C": 4, "N": 3, "O": 1, "S": 1}
"""Of a united atom of each element."""
MASS_TOLERANCE = 0.1
# A smaller difference from the element's mass is rounding; a larger one is a united atom or an isotope.
MIN_MASS_DIFFERENCE = 0.6
MAX_ATOMIC_NUMBER = 83


def get_radii(symbols: Array) -> Array:
    """Covalent radii in nm. They are NaN for noble gases and for an empty symbol."""
    distinct, inverse = np.unique(symbols, return_inverse=True)
    radii = [
        np.nan if symbol in ("", *NOBLE_GASES) else COVALENT_RADII.get(symbol, METAL_RADIUS) for symbol in distinct
    ]
    return np.array(radii)[inverse]


def get_letters(name: str) -> str:
    """The first run of letters in upper case, such as HB for 1HB2."""
    match = re.search("[A-Za-z]+", name)
    return match[0].upper() if match else ""


def list_elements_by_name(name: str, is_biopolymer: bool) -> list[str]:
    letters = get_letters(name)
    symbols = [letters[:1]] if letters[:1] in ONE_LETTER_ELEMENTS else []
    two_letters = letters[:2].capitalize()
    if two_letters in TWO_LETTER_ELEMENTS and (not is_biopolymer or two_letters in ("Se", "Cl", "Br")):
        symbols.append(two_letters)
    return symbols


def get_monatomic_element(name: str) -> str:
    """The element of an ion or a noble gas with this name, such as NA+, SOD or ZN2, or an empty string."""
    letters = get_letters(name)
    element = get_element(ION_NAMES.get(letters, letters))
    return element.symbol if element.atomic_number and letters not in BEAD_NAMES else ""


@cache
def list_elements_by_mass(mass: float) -> list[str]:
    """The elements whose atom or united atom has this mass, the closest first."""
    masses, symbols = _get_mass_table()
    errors = np.abs(masses - mass)
    return list(dict.fromkeys(symbols[index] for index in np.argsort(errors) if errors[index] <= MASS_TOLERANCE))


@cache
def _get_mass_table() -> tuple[Array, list[str]]:
    elements = [md.element.deuterium, *map(md.element.Element.getByAtomicNumber, range(1, MAX_ATOMIC_NUMBER + 1))]
    rows = [
        (element.mass + hydrogen_count * HYDROGEN_MASS, element.symbol)
        for element in elements
        for hydrogen_count in range(MAX_HYDROGEN_COUNTS.get(element.symbol, 0) + 1)
    ]
    return np.array([mass for mass, _ in rows]), [symbol for _, symbol in rows]
