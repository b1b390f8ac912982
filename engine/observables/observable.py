"""The base class of a molecule's observables."""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from engine.core.types import Array, Bins, Interval

if TYPE_CHECKING:
    import mdtraj as md

RELATIVE_MARGIN = 0.2
MIN_MARGIN = 1e-4


class Observable(ABC):
    """A function of a molecule's structure, whose distribution is predicted with a credible band.

    Subclass it, and pass the subclass to `register_observable`.

    Parameters
    ----------
    reference : mdtraj.Trajectory
        One frame of the molecule: the first training frame, or the structure that `learn` started from.

    Attributes
    ----------
    label : str
        The name of the quantity in column headings.
    unit : str
        Its unit, such as ``"nm"`` or ``"deg"``. Empty if it has none.
    period : float or None
        The period of a periodic quantity, such as 360 for a dihedral. Values are wrapped into the bins.
    bounds : tuple of float
        The range of possible values, which default bins do not exceed.
    default_bin_count : int
        The number of bins if `bins` is not given.
    """

    label: str = "value"
    unit: str = ""
    period: float | None = None
    bounds: Interval = (-math.inf, math.inf)
    default_bin_count: int = 36

    def __init__(self, reference: md.Trajectory) -> None:
        self.reference = reference

    @abstractmethod
    def compute_values(self, trajectory: md.Trajectory) -> Array:
        """Evaluate the observable in each frame.

        Parameters
        ----------
        trajectory : mdtraj.Trajectory
            Whole molecules in an arbitrary orientation, without a unit cell.

        Returns
        -------
        numpy.ndarray
            Of shape (frames,), or (frames, values) for values that are pooled in one histogram.
        """

    @property
    def is_defined(self) -> bool:
        """Whether the molecule has this observable."""
        return True

    @property
    def residue_labels(self) -> list[str]:
        """The residue of each column of values, if `residue` can select one."""
        return []

    def compute_default_bins(self, values: Array) -> Bins:
        """Choose the bins for a histogram.

        Parameters
        ----------
        values : numpy.ndarray
            The values in the training frames.

        Returns
        -------
        tuple
            The lowest edge, the highest edge and the number of bins: one period, or else the range of `values`
            with a margin.
        """
        lower_bound, upper_bound = self.bounds
        if self.period is not None:
            low = lower_bound if math.isfinite(lower_bound) else -self.period / 2
            return low, low + self.period, self.default_bin_count
        low = float(values.min())
        high = float(values.max())
        margin = max(RELATIVE_MARGIN * (high - low), MIN_MARGIN)
        return max(low - margin, lower_bound), min(high + margin, upper_bound), self.default_bin_count
