"""Training frames, with their origin, time and weight."""

from dataclasses import dataclass, field, replace

import mdtraj as md
import numpy as np

from engine.core.errors import require_shapes
from engine.core.types import Array, Summary
from engine.data.readers.base import ReaderOptions
from engine.inference.weights import compute_ess

OPTIONAL_FRAME_FIELDS = ("times", "segments", "source_indices")


@dataclass(frozen=True)
class Weighting:
    """The origin of the weights. A bias has a unit, and a temperature in K unless that unit is kT."""

    column: str
    unit: str | None = None
    temperature: float | None = None

    def format_note(self) -> str:
        if self.unit is None:
            return f"Frames are weighted by the log-weights in {self.column!r}."
        temperature = "" if self.temperature is None else f" at {self.temperature:g} K"
        return f"Frames are weighted by the bias {self.column!r}, in {self.unit}{temperature}."


@dataclass(frozen=True, eq=False)
class TrajectoryDataset:
    frames: md.Trajectory
    """Whole molecules. The unit cell is kept where there are several."""
    frame_indices: Array
    """Each frame's index in the concatenated input."""
    available_frame_count: int
    """The number of distinct frames in the input, within the time window."""
    weights: Array
    """One per frame, with a mean of 1."""
    file_names: tuple[str, ...]
    """The input files, without their directories."""
    notes: tuple[str, ...]
    """The changes that were made to the input. They may hold parameter references."""
    column_names: tuple[str, ...] = ()
    columns: tuple[Array, ...] = ()
    """The columns of the user's per-frame table, with NaN where a frame has no value."""
    input_atom_mask: Array | None = None
    """Which of the input's atoms were kept; None if all were."""
    times: Array | None = None
    """In ps, if the input records them."""
    segments: Array | None = None
    """For each frame, the index of the continuous simulation that it belongs to."""
    source_indices: Array | None = None
    """Each frame's index within its own file."""
    temperature: float | None = None
    """In K, if it is known."""
    weighting: Weighting | None = None
    is_solvated: bool = False
    """Whether explicit water was dropped."""
    reader_options: ReaderOptions = field(default_factory=ReaderOptions)

    def __post_init__(self) -> None:
        optional_fields = {name: getattr(self, name) for name in OPTIONAL_FRAME_FIELDS}
        require_shapes((self.frame_count,), frame_indices=self.frame_indices, weights=self.weights, **optional_fields)
        for column in self.columns:
            require_shapes((self.frame_count,), columns=column)

    @property
    def frame_count(self) -> int:
        return len(self.frames)

    @property
    def input_atom_indices(self) -> Array:
        """Each atom's index in the input."""
        if self.input_atom_mask is None:
            return np.arange(self.frames.n_atoms)
        return np.flatnonzero(self.input_atom_mask)

    @property
    def segment_labels(self) -> Array:
        """`segments`, or zeros if they are unknown."""
        return np.zeros(self.frame_count, dtype=int) if self.segments is None else self.segments

    def compute_effective_frame_count(self, statistical_inefficiency: float) -> float:
        """The effective sample size of the weights, divided by the number of frames per independent sample."""
        return float(compute_ess(self.weights) / statistical_inefficiency)

    def take_frames(self, indices: Array) -> TrajectoryDataset:
        """The weights are normalized again."""
        optional_arrays = {name: getattr(self, name) for name in OPTIONAL_FRAME_FIELDS}
        return replace(
            self,
            frames=self.frames[indices],
            frame_indices=self.frame_indices[indices],
            weights=self.weights[indices] / self.weights[indices].mean(),
            columns=tuple(values[indices] for values in self.columns),
            **{name: values[indices] for name, values in optional_arrays.items() if values is not None},
        )

    def summarize(self, effective_frame_count: float) -> Summary:
        summary: Summary = {
            "files": list(self.file_names),
            "frames": self.frame_count,
            "available_frames": self.available_frame_count,
            "effective_frames": round(effective_frame_count, 1),
            "segments": len(np.unique(self.segment_labels)),
            "atoms": self.frames.n_atoms,
        }
        if self.times is not None:
            summary["time_range_ps"] = [float(self.times.min()), float(self.times.max())]
        if self.temperature is not None:
            summary["temperature_k"] = self.temperature
        if self.weighting is not None:
            summary["weights"] = {
                "column": self.weighting.column,
                "unit": self.weighting.unit or "log-weight",
                "temperature_k": self.weighting.temperature,
            }
        summary["notes"] = list(self.notes)
        return summary

    def format_summary(self, effective_frame_count: float) -> str:
        parts = [
            ", ".join(self.file_names),
            f"{self.frames.n_atoms:,} atoms",
            f"{self.frame_count:,} of {self.available_frame_count:,} frames ({effective_frame_count:,.0f} effective)",
            " ".join(self.notes),
        ]
        return " · ".join(filter(None, parts))
