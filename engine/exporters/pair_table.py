"""The distances at which a pair potential is tabulated for simulation programs."""

import numpy as np

from engine.core.types import Array
from engine.forcefields.potential import FunctionalForm

TABLE_ROW_COUNT = 2000
# The core is so repulsive there that no pair comes closer.
TABLE_START_PER_CONTACT_DISTANCE = 0.5


def create_table_distances(form: FunctionalForm) -> Array:
    """Evenly spaced up to the cutoff, in nm."""
    return np.linspace(TABLE_START_PER_CONTACT_DISTANCE * form.contact_distance, form.cutoff, TABLE_ROW_COUNT)
