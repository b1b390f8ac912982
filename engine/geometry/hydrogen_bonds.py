"""The atoms that form hydrogen bonds."""

from typing import NamedTuple

import mdtraj as md
import numpy as np

from engine.core.types import Array
from engine.geometry import bond_graph

NITROGEN_AND_OXYGEN = (7, 8)
HYDROGEN_BOND_CUTOFF_NM = 0.26
"""Between the hydrogen and the acceptor."""
MIN_HYDROGEN_BOND_SEPARATION = 6
"""In bonds. Atoms that are fewer bonds apart are close in most conformations."""


class PolarAtoms(NamedTuple):
    """Masks over the atoms."""

    is_donated_hydrogen: Array
    """Bonded to a nitrogen or an oxygen."""
    is_acceptor: Array
    """A nitrogen or an oxygen."""


def find_polar_atoms(topology: md.Topology) -> PolarAtoms:
    is_acceptor = np.isin([atom.element.atomic_number for atom in topology.atoms], NITROGEN_AND_OXYGEN)
    has_polar_neighbor = bond_graph.build_bond_graph(topology) @ is_acceptor > 0
    return PolarAtoms(has_polar_neighbor & ~bond_graph.get_heavy_atom_mask(topology), is_acceptor)
