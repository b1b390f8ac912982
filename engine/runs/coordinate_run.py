"""The run of a model with collective variables over plain coordinates."""

import numpy as np
from numpy.typing import ArrayLike

from engine.core.types import Array
from engine.models.protocols.latent import CollectiveVariableModel
from engine.runs.run import Run


class CoordinateRun(Run[CollectiveVariableModel]):
    """A run of the double well or of an energy function."""

    def encode(self, points: ArrayLike) -> Array:
        """Evaluate the learned collective variables.

        Parameters
        ----------
        points : array_like
            Of shape (points, coordinates), or (coordinates,) for one.

        Returns
        -------
        numpy.ndarray
            Of shape (points, variables).
        """
        return self.model.encode_positions(np.asarray(points, dtype=float))
