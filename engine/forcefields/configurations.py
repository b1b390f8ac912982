"""Configurations of beads in a periodic box."""

from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from engine.forcefields.mapping import BeadMapping


class BeadConfiguration(NamedTuple):
    positions: Array
    box: Array


def create_initial_configuration(mapping: BeadMapping, bead_count: int, rng: np.random.Generator) -> BeadConfiguration:
    """At the mean density of the data: its first frame, or a cubic lattice if `bead_count` differs from the data's."""
    if bead_count == mapping.molecule_count:
        fractional_positions = mapping.centers[0] @ np.linalg.inv(mapping.boxes[0])
        return BeadConfiguration(fractional_positions @ mapping.mean_box, mapping.mean_box)
    box_length = mapping.mean_spacing * np.cbrt(bead_count)
    return BeadConfiguration(sample_lattice_positions(bead_count, box_length, rng), box_length * np.eye(3))


def sample_lattice_positions(position_count: int, box_length: float, rng: np.random.Generator) -> Array:
    """Distinct random sites of the coarsest simple cubic lattice that has enough of them."""
    sites_per_edge = int(np.ceil(np.cbrt(position_count)))
    sites = np.argwhere(np.ones((sites_per_edge,) * 3))
    return rng.permutation(sites)[:position_count] * box_length / sites_per_edge


def wrap_positions(positions: Array, box: Array) -> Array:
    """The periodic images whose fractional coordinates lie between 0 and 1."""
    return (positions @ np.linalg.inv(box) % 1) @ box
