"""Recognizing particles that are not atoms: virtual sites, dummy masses and Drude particles."""

import re

import numpy as np

from engine.core.types import Array
from engine.data.topology.atom_table import AtomTable
from engine.data.topology.neighbors import NeighborPairs
from engine.data.topology.periodic_table import get_letters

# Lone pairs, extra points and other sites, which may lie at a bond's distance from their atom.
SITE_NAME = re.compile(r"(LP|EP|VS|DUM|VIRT)\w*|(MW|M|V|IW|DU)\d*")
# These are sites only if they are too close to an atom: Drude particles (DOH2), GROMACS's dummy masses (MCB1).
CLOSE_SITE_NAME = re.compile(r"([DMLEVXQ]|OM|OL|COM)[\w'*]*")
# A dummy mass or a lone pair is nearer to its atom than any hydrogen is.
MIN_BOND_LENGTH_NM = 0.088
COINCIDENCE_CUTOFF_NM = 0.03
MAX_SITE_DISTANCE_NM = 0.18
MAX_SITE_MASS = 0.85
MAX_ACCIDENTAL_DUPLICATE_COUNT = 2


def find_virtual_sites(atoms: AtomTable, neighbors: NeighborPairs) -> Array:
    """A mask over all atoms. `neighbors` need not cover water."""
    nearest_neighbors, nearest_distances = neighbors.nearest
    initials = atoms.map_names(lambda name: get_letters(name)[:1])
    has_site_name = atoms.map_names(lambda name: bool(SITE_NAME.fullmatch(name.upper())))
    has_close_site_name = atoms.map_names(lambda name: bool(CLOSE_SITE_NAME.fullmatch(name.upper())))

    is_virtual = has_site_name & (nearest_distances < MAX_SITE_DISTANCE_NM) & (atoms.stated_symbols != "Fe")
    is_virtual |= has_close_site_name & (nearest_distances < MIN_BOND_LENGTH_NM) & ~_is_named_oxygen(atoms, neighbors)
    is_duplicate = (nearest_distances < COINCIDENCE_CUTOFF_NM) & (nearest_neighbors < np.arange(len(atoms)))
    is_duplicate &= ~is_virtual[nearest_neighbors] & (atoms.residue_indices == atoms.residue_indices[nearest_neighbors])
    # A few coincident atoms are a fault of the input, which the later checks report.
    if is_duplicate.sum() > MAX_ACCIDENTAL_DUPLICATE_COUNT:
        is_virtual |= is_duplicate
    if (masses := atoms.input_topology.masses) is not None:
        is_massless = masses < MAX_SITE_MASS
        # GROMACS can construct hydrogens, and the atoms that carry them, as virtual sites. They remain atoms.
        if (is_massless & (initials == "H")).any():
            is_massless &= ~np.isin(initials, ("H", "C", "N"))
        is_virtual = is_massless | (is_virtual & np.isin(initials, ("M", "D")))
    rank_in_water = np.arange(len(atoms)) - np.searchsorted(atoms.residue_indices, atoms.residue_indices)
    is_deuterium = (initials == "D") & (atoms.residue_sizes == 3)
    return np.where(atoms.is_water, (rank_in_water > 0) & (initials != "H") & ~is_deuterium, is_virtual)


def _is_named_oxygen(atoms: AtomTable, neighbors: NeighborPairs) -> Array:
    """OM and OL are also names of real oxygens, which then precede their own lone pair or Drude particle."""
    precedes_neighbor = neighbors.nearest.indices > np.arange(len(atoms))
    return precedes_neighbor & atoms.map_names(lambda name: name[:1] in "OC")
