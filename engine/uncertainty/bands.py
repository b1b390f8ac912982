"""A credible band, and its table."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError
from engine.core.fingerprints import InputFingerprint, require_not_input
from engine.core.quantities import Quantity
from engine.core.types import Array, FilePath
from engine.data.writers.tables import write_table
from engine.observables.axes import Axis


@dataclass(frozen=True, eq=False, kw_only=True)
class Band:
    """An observable's estimate, with a pointwise credible interval. `Run.bands` returns it.

    The arrays have one dimension for each of `axes`.

    Attributes
    ----------
    axes : tuple of Axis
        The `quantity` and the `positions` of each axis. The Ramachandran plot has two.
    quantity : Quantity
        The `name` and the `unit` of the values.
    level : float
        The probability that the interval at one position contains the true value.
    estimate : numpy.ndarray
        The fitted model's prediction.
    lower : numpy.ndarray
        The lower edge of the band.
    upper : numpy.ndarray
        The upper edge of the band.
    observed : numpy.ndarray or None
        The same observable in the training data, if it has a counterpart there.
    """

    axes: tuple[Axis, ...]
    quantity: Quantity
    level: float
    estimate: Array
    lower: Array
    upper: Array
    observed: Array | None
    protected_inputs: tuple[InputFingerprint, ...] = ()

    @property
    def position(self) -> Array:
        """The positions along the first axis, such as bin centers."""
        return self.axes[0].positions

    def to_columns(self) -> dict[str, Array]:
        """Convert the band to a table.

        Returns
        -------
        dict of str to numpy.ndarray
            The positions, the estimate and both edges as flat columns, with units in their headings.
        """
        grids = np.meshgrid(*[axis.positions for axis in self.axes], indexing="ij")
        columns = {axis.quantity.format_label(): grid for axis, grid in zip(self.axes, grids, strict=True)}
        curves = {"estimate": self.estimate, "lower": self.lower, "upper": self.upper}
        columns |= {self.quantity.format_label(name): values for name, values in curves.items()}
        return {heading: column.ravel() for heading, column in columns.items()}

    def save(self, path: FilePath) -> None:
        """Write the table of `to_columns` as CSV.

        Parameters
        ----------
        path : str or os.PathLike
            The file to write. It must not be one of the run's inputs.
        """
        require_not_input(path, self.protected_inputs)
        write_table(self.to_columns(), path)


def require_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"`level` must lie between 0 and 1, such as 0.9, not {level}.")
