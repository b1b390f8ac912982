"""Assigning each atom's element from its stated element, mass and name, checked against its bond lengths."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from engine.data.readers.base import get_element
from engine.data.topology import periodic_table
from engine.data.topology.atom_table import AtomTable
from engine.data.topology.neighbors import NeighborPairs
from engine.data.topology.periodic_table import MIN_MASS_DIFFERENCE, NOBLE_GASES, NONMETAL_RADII, get_letters, get_radii

# A candidate's cost is the relative error of its shortest bond, minus a bonus for the evidence in its favour.
MASS_BONUS = 0.15
STATED_BONUS = 0.1
# mdtraj states the first letter of the name where it knows no better.
STATED_INITIAL_BONUS = 0.02
# A carbon, boron or sulfur is rarely named CL1, BR1, SI or SE.
TWO_LETTER_BONUS = 0.04
# Multiple and polar bonds are shorter than the sum of the radii, so a short bond counts less than a long one.
SHORT_BOND_WEIGHT = 0.5
MAX_LONG_BOND_COST = 0.3
AMBIGUITY_MARGIN = 0.02
MAX_CANDIDATE_COUNT = 4
MAX_REDUCED_MASS = 3
MAX_STATED_MISMATCH_FRACTION = 0.05
MAX_HYDROGEN_BOND_NM = 0.116
# The lengths of bonds from hydrogen to each element, in nm.
HYDROGEN_BOND_RANGES = {"O": (0.09, 0.0995), "N": (0.0995, 0.105), "C": (0.105, MAX_HYDROGEN_BOND_NM)}
# Geminal hydrogens are at least 0.15 nm apart, so a hydrogen has one neighbor within this distance.
HYDROGEN_NEIGHBOR_CUTOFF_NM = 0.14
BOND_CUTOFF_NM = 0.165
CARBONYL_BOND_NM = 0.124
CARBONYL_BOND_TOLERANCE_NM = 0.005

type Candidates = dict[str, float]
"""The bonus of each element."""


class AtomEvidence(NamedTuple):
    """What the topology states about an atom."""

    name: str
    stated_symbol: str
    mass: float | None
    is_biopolymer: bool
    is_lone: bool
    """Whether it is the only particle of its residue."""


@dataclass(frozen=True, eq=False)
class ElementAssignment:
    symbols: Array
    """An empty string where the element is unknown."""
    alternatives: Array
    """A second element that fits about as well, or an empty string."""
    is_from_geometry: Array
    """Whether bond lengths were the only evidence."""


def assign_elements(
    atoms: AtomTable, masses: Array | None, neighbors: NeighborPairs, is_atom: Array
) -> ElementAssignment:
    """For the particles in `is_atom`, which are covalently bonded."""
    indices = np.flatnonzero(is_atom)
    candidates, bonuses = _tabulate_candidates(atoms, masses, indices)
    symbols = np.full(len(atoms), "", "U2")
    alternatives = symbols.copy()
    symbols[indices] = candidates[:, 0]
    rows = np.arange(len(indices))
    # The second pass judges each atom against the corrected elements of its neighbors.
    for _ in range(2):
        costs = np.column_stack([_compute_costs(column, indices, symbols, neighbors) for column in candidates.T])
        costs = np.where(candidates == "", np.inf, costs - bonuses)
        best, second_best = np.argsort(costs, axis=1, kind="stable")[:, :2].T
        symbols[indices] = candidates[rows, best]
    is_ambiguous = costs[rows, second_best] < costs[rows, best] + AMBIGUITY_MARGIN
    alternatives[indices[is_ambiguous]] = candidates[rows, second_best][is_ambiguous]
    is_unknown = is_atom & (symbols == "")
    if is_unknown.any():
        symbols = np.where(is_unknown, _infer_from_geometry(atoms.names, is_unknown, neighbors), symbols)
    return ElementAssignment(symbols=symbols, alternatives=alternatives, is_from_geometry=is_unknown & (symbols != ""))


def identify_lone_particle(name: str, residue_name: str, stated_symbol: str, mass: float | None) -> str:
    """The element of a particle without a covalent bond that is alone in its residue, or an empty string."""
    named_symbol = periodic_table.get_monatomic_element(name) or periodic_table.get_monatomic_element(residue_name)
    is_initial = stated_symbol == get_letters(name)[:1]
    symbols = [symbol for symbol in (named_symbol if is_initial else stated_symbol, named_symbol) if symbol]
    if mass is None:
        return next(iter(symbols), "")
    symbols = [symbol for symbol in symbols if abs(get_element(symbol).mass - mass) < MIN_MASS_DIFFERENCE]
    # A lone particle of mass 1 or 2 is a bead in reduced units.
    symbols += periodic_table.list_elements_by_mass(round(mass, 3)) if mass > MAX_REDUCED_MASS else []
    return next(iter(symbols), "")


def _tabulate_candidates(atoms: AtomTable, masses: Array | None, indices: Array) -> tuple[Array, Array]:
    """The symbols and bonuses of each atom's candidates, of shape (atoms, `MAX_CANDIDATE_COUNT`)."""
    stated_symbols = atoms.stated_symbols[indices]
    evidence = map(
        AtomEvidence,
        atoms.names[indices].tolist(),
        np.where(_find_reliable_symbols(atoms, indices), stated_symbols, "").tolist(),
        [None] * len(indices) if masses is None else masses[indices].round(3).tolist(),
        atoms.is_biopolymer[indices].tolist(),
        (atoms.residue_sizes[indices] == 1).tolist(),
        strict=True,
    )
    kinds: dict[AtomEvidence, int] = {}
    kind_indices = np.array([kinds.setdefault(kind, len(kinds)) for kind in evidence], dtype=int)
    symbols = np.full((len(kinds), MAX_CANDIDATE_COUNT), "", "U2")
    bonuses = np.zeros(symbols.shape)
    for row, kind in enumerate(kinds):
        for column, candidate in enumerate(list(_list_candidates(kind).items())[:MAX_CANDIDATE_COUNT]):
            symbols[row, column], bonuses[row, column] = candidate
    return symbols[kind_indices], bonuses[kind_indices]


def _list_candidates(atom: AtomEvidence) -> Candidates:
    """The first candidate is the one that the atom's neighbors are judged against at first."""
    name = atom.name
    named_symbols = periodic_table.list_elements_by_name(name, atom.is_biopolymer)
    if atom.is_lone and not atom.is_biopolymer and (symbol := periodic_table.get_monatomic_element(name)):
        named_symbols.append(symbol)
    candidates = {
        symbol: TWO_LETTER_BONUS if symbol[1:] and symbol in NONMETAL_RADII else 0.0 for symbol in named_symbols
    }
    # A name in mixed case, such as Cl1, states its element.
    is_symbol_name = name.rstrip("0123456789") in candidates and name[1:2].islower()
    stated_symbol = name[:2] if is_symbol_name else atom.stated_symbol
    if stated_symbol:
        candidates[stated_symbol] = STATED_INITIAL_BONUS if stated_symbol == get_letters(name)[:1] else STATED_BONUS
    if atom.mass is not None and (mass_symbols := periodic_table.list_elements_by_mass(atom.mass)):
        symbol = next((symbol for symbol in mass_symbols if symbol in candidates), mass_symbols[0])
        candidates = {symbol: 0.0} | candidates | {symbol: MASS_BONUS}
    return candidates


def _find_reliable_symbols(atoms: AtomTable, indices: Array) -> Array:
    """Elements that a library guessed from repartitioned or united-atom masses contradict many atom names."""
    initials = atoms.map_names(lambda name: get_letters(name)[:1])[indices]
    stated_initials = atoms.stated_symbols[indices].astype("U1")
    is_comparable = np.isin(initials, ("H", "C", "N", "O")) & ~np.isin(stated_initials, ("", "D"))
    mismatch_count = (is_comparable & (initials != stated_initials)).sum()
    return ~is_comparable | (mismatch_count <= MAX_STATED_MISMATCH_FRACTION * is_comparable.sum())


def _compute_costs(candidates: Array, indices: Array, symbols: Array, neighbors: NeighborPairs) -> Array:
    """The weighted relative error of each atom's shortest bond, if it had the element in `candidates`."""
    own_radii = np.full(len(symbols), np.nan)
    own_radii[indices] = get_radii(candidates)
    neighbor_radii = np.nan_to_num(get_radii(symbols), nan=NONMETAL_RADII["C"])
    atoms, others, distances = neighbors.directed_pairs
    ratios = np.full(len(symbols), np.inf)
    np.fmin.at(ratios, atoms, distances / (own_radii[atoms] + neighbor_radii[others]))
    errors = ratios[indices] - 1
    # A metal needs no bond, and a noble gas has none.
    long_bond_costs = np.where(np.isin(candidates, list(NONMETAL_RADII)), np.minimum(errors, MAX_LONG_BOND_COST), 0)
    costs = np.where(errors < 0, -SHORT_BOND_WEIGHT * errors, long_bond_costs)
    return np.where(np.isin(candidates, NOBLE_GASES), 1.0, costs)


def _infer_from_geometry(names: Array, is_unknown: Array, neighbors: NeighborPairs) -> Array:
    """H, C, N or O for each name or type whose atoms agree on one, from the number and lengths of their bonds."""
    nearest_neighbors, nearest_distances = neighbors.nearest
    is_hydrogen = (nearest_distances < MAX_HYDROGEN_BOND_NM) & (
        neighbors.count_neighbors(HYDROGEN_NEIGHBOR_CUTOFF_NM) == 1
    )
    degrees = neighbors.count_neighbors(BOND_CUTOFF_NM)
    # Both ends of an isolated X–H bond look terminal, but only X has further bonds to heavy atoms.
    is_hydrogen &= ~(is_hydrogen[nearest_neighbors] & (degrees > degrees[nearest_neighbors]))
    heavy_degrees = neighbors.apply_mask(~is_hydrogen).count_neighbors(BOND_CUTOFF_NM)
    hydrogen_counts = np.bincount(nearest_neighbors[is_hydrogen], minlength=len(names))
    length_sums = np.bincount(nearest_neighbors[is_hydrogen], nearest_distances[is_hydrogen], minlength=len(names))

    votes = np.full(len(names), "", "U2")
    has_carbonyl_length = np.abs(nearest_distances - CARBONYL_BOND_NM) < CARBONYL_BOND_TOLERANCE_NM
    is_carbonyl_oxygen = (heavy_degrees == 1) & (hydrogen_counts == 0) & has_carbonyl_length
    votes[is_carbonyl_oxygen] = "O"
    votes[nearest_neighbors[is_carbonyl_oxygen]] = "C"
    mean_lengths = length_sums / np.maximum(hydrogen_counts, 1)
    for symbol, (low, high) in HYDROGEN_BOND_RANGES.items():
        votes[(low <= mean_lengths) & (mean_lengths < high)] = symbol
    # SPC water has bonds as long as those of an amine.
    votes[(hydrogen_counts == 2) & (heavy_degrees == 0)] = "O"
    votes[is_hydrogen] = "H"
    result = np.full(len(names), "", "U2")
    for name in np.unique(names[is_unknown]):
        distinct_votes = set(votes[names == name].tolist()) - {""}
        if len(distinct_votes) == 1:
            result[names == name] = distinct_votes.pop()
    return result
