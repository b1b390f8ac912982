"""The run of a coarse model of a ring of spins."""

import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError, require_seed
from engine.core.types import Array
from engine.models.protocols.spins import SpinModel
from engine.runs.run import Run


class SpinRun(Run[SpinModel]):
    """A run of the Ising model. It holds one model for each external field."""

    def encode(self, spins: ArrayLike, *, field: float | None = None, seed: int = 0) -> Array:
        """Draw coarse spins X from their posterior p(X | x), given fine spins x.

        Parameters
        ----------
        spins : array_like
            ±1, of shape (configurations, sites), or (sites,) for one.
        field : float, optional
            The external field whose model is used. By default, the fitted one nearest 0.
        seed : int
            The same seed gives the same draws.

        Returns
        -------
        numpy.ndarray
            ±1, of shape (configurations, sites / ratio), with one draw for each configuration.

        Raises
        ------
        InputError
            If `spins` has other values or another shape, or no model was fitted at `field`.
        """
        fine_spins = _validate_spins("`spins`", spins, self.model.fine_site_count)
        require_seed(seed)
        return self.model.select_field(field).encode_spins(fine_spins, np.random.default_rng(seed))

    def decode(self, coarse: ArrayLike, *, field: float | None = None, seed: int = 0) -> Array:
        """Draw fine spins x from the map p(x | X), given coarse spins X.

        Parameters
        ----------
        coarse : array_like
            ±1, of shape (configurations, sites / ratio), or (sites / ratio,) for one.
        field : float, optional
            The external field whose model is used. By default, the fitted one nearest 0.
        seed : int
            The same seed gives the same draws.

        Returns
        -------
        numpy.ndarray
            ±1, of shape (configurations, sites), with one draw for each configuration.

        Raises
        ------
        InputError
            If `coarse` has other values or another shape, or no model was fitted at `field`.
        """
        coarse_spins = _validate_spins("`coarse`", coarse, self.model.coarse_site_count)
        require_seed(seed)
        return self.model.select_field(field).decode_spins(coarse_spins, np.random.default_rng(seed))


def _validate_spins(subject: str, spins: ArrayLike, site_count: int) -> Array:
    array = np.atleast_2d(spins)
    if array.shape[1:] != (site_count,):
        raise InputError(f"{subject} must have the shape (configurations, {site_count}), not {array.shape}.")
    if not np.isin(array, (-1, 1)).all():
        raise InputError(f"{subject} must hold only +1 and -1.")
    return array
