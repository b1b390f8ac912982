"""How many frames and atoms a model accepts, and how a longer input is subsampled."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError, require_between
from engine.core.parallel import divide_rounding_up
from engine.core.types import Array

MIN_ATOM_COUNT = 3
FRAME_COUNT_SUBJECT = "The number of frames for a system of this size"


@dataclass(frozen=True, kw_only=True)
class DatasetRequirements:
    """A position count is the number of frames times the number of atoms."""

    is_bulk: bool = False
    """Whether every molecule is kept in its periodic box, instead of the solute alone."""
    min_frame_count: int = 10
    default_frame_count: int = 5_000
    default_position_count: int = 1_500_000
    """A longer input is subsampled to both defaults, unless `frames` is given."""
    max_frame_count: int = 200_000
    max_position_count: int = 20_000_000
    max_atom_count: int = 20_000

    def check_atom_count(self, atom_count: int) -> None:
        if not MIN_ATOM_COUNT <= atom_count <= self.max_atom_count:
            limits = f"from {MIN_ATOM_COUNT} to {self.max_atom_count:,} atoms"
            raise InputError(f"A model needs {limits}, but {atom_count:,} are selected.")

    def get_max_frame_count(self, atom_count: int) -> int:
        return min(self.max_frame_count, self.max_position_count // atom_count)

    def check_frame_count(self, frame_count: int, atom_count: int) -> None:
        require_between(FRAME_COUNT_SUBJECT, frame_count, self.min_frame_count, self.get_max_frame_count(atom_count))

    def check_stored_frame_count(self, frame_count: int, atom_count: int, file_count: int) -> None:
        """A run of format 1 may have reached the frame limit once for each file that was added to it."""
        max_frame_count = self.get_max_frame_count(atom_count) * max(file_count, 1)
        require_between("The number of frames", frame_count, 1, max_frame_count)

    def check_available_count(self, available_count: int) -> None:
        if available_count < self.min_frame_count:
            raise InputError(
                f"Too few frames: the input has {available_count}, and a fit needs {self.min_frame_count}."
            )

    def select_frame_indices(self, available_count: int, requested_count: int | None, atom_count: int) -> Array:
        """Exactly `requested_count` evenly spaced indices; without it, indices with a uniform stride."""
        self.check_available_count(available_count)
        if requested_count is None:
            default_count = min(self.default_frame_count, self.default_position_count // atom_count)
            stride = divide_rounding_up(available_count, max(default_count, self.min_frame_count))
            return np.arange(0, available_count, min(stride, available_count // self.min_frame_count))
        if requested_count < self.min_frame_count:
            raise InputError(f"Too few frames: `frames` is {requested_count}, and a fit needs {self.min_frame_count}.")
        if requested_count > available_count:
            raise InputError(f"`frames` is {requested_count:,}, but the input has only {available_count:,} frames.")
        self.check_frame_count(requested_count, atom_count)
        return np.arange(requested_count) * available_count // requested_count
