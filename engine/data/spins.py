"""A user's configurations of a ring of spins."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError, require_file, require_shapes, translate_read_errors
from engine.core.paths import get_extension, get_record_sidecar_path
from engine.core.types import Array, FilePath
from engine.data.options import SpinOptions
from engine.data.requirements import DatasetRequirements
from engine.data.tables.reader import TableLimits, read_table

DEFAULT_OPTIONS = SpinOptions()
SPIN_REQUIREMENTS = DatasetRequirements(min_frame_count=3, default_position_count=2_000_000)
TEXT_LIMITS = TableLimits(max_file_size=100_000_000, max_row_count=20_000_000)
SPIN_EXTENSIONS = (".npy", ".txt", ".csv", ".tsv", ".dat", ".xlsx")
MAX_SITE_COUNT = 4_096
MAX_FIELD_COUNT = 500

type SpinSource = FilePath | Sequence[FilePath] | ArrayLike


@dataclass(frozen=True, eq=False)
class SpinDataset:
    values: Array
    """±1, of shape (fields, configurations, sites)."""
    fields: Array
    """Ascending."""
    has_fields: bool
    """False if `fields` are only the indices of the sets of configurations."""
    available_frame_count: int
    file_names: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.values.ndim != 3 or not self.values.size:
            raise InputError(f"Spins must have the shape (fields, configurations, sites), not {self.values.shape}.")
        require_shapes((self.field_count,), fields=self.fields)

    @property
    def field_count(self) -> int:
        return self.values.shape[0]

    @property
    def frame_count(self) -> int:
        """The number of configurations per field."""
        return self.values.shape[1]

    @property
    def site_count(self) -> int:
        return self.values.shape[2]


def load_spins(
    data: SpinSource | SpinDataset, options: SpinOptions = DEFAULT_OPTIONS, *, base: SpinDataset | None = None
) -> SpinDataset:
    """Read, validate and subsample `data`, and add its configurations to those of `base`.

    Arrays, `.npy` files and tables have the shape (configurations, sites) or (fields, configurations, sites).
    """
    if isinstance(data, SpinDataset):
        requested_count = options.frames or data.frame_count
        indices = SPIN_REQUIREMENTS.select_frame_indices(data.frame_count, requested_count, atom_count=1)
        return replace(data, values=data.values[:, indices])
    sources = data if isinstance(data, list | tuple) and data and isinstance(data[0], str | os.PathLike) else [data]
    paths = [require_file(source) for source in sources if isinstance(source, str | os.PathLike)]
    if paths:
        values = _concatenate_parts([_convert_to_spin_array(_read_spins(path)) for path in paths])
    else:
        values = _convert_to_spin_array(data)
    check_spin_shape(values.shape)
    field_count, available_count, site_count = values.shape
    indices = SPIN_REQUIREMENTS.select_frame_indices(available_count, options.frames, field_count * site_count)
    values = np.asarray(values[:, indices])
    _check_spin_values(values, indices)

    stated_fields = _read_recorded_fields(paths[0]) if options.fields is None and paths else options.fields
    fields = _convert_fields(stated_fields, field_count)
    order = np.argsort(fields)
    dataset = SpinDataset(
        values=values[order].astype(np.int8),
        fields=fields[order],
        has_fields=stated_fields is not None,
        available_frame_count=available_count,
        file_names=tuple(path.name for path in paths),
    )
    return dataset if base is None else _extend_spins(base, dataset)


def check_spin_shape(shape: tuple[int, ...]) -> None:
    field_count, _, site_count = shape
    if site_count > MAX_SITE_COUNT or field_count > MAX_FIELD_COUNT:
        raise InputError(f"Spins are limited to {MAX_SITE_COUNT:,} sites and {MAX_FIELD_COUNT} fields, not {shape}.")


def _extend_spins(base: SpinDataset, added: SpinDataset) -> SpinDataset:
    has_same_shape = added.field_count == base.field_count and added.site_count == base.site_count
    if not has_same_shape or (added.has_fields and (added.fields != base.fields).any()):
        raise InputError("The new spins differ from the run's in their sites or their fields.")
    return replace(
        base,
        values=np.concatenate([base.values, added.values], axis=1),
        available_frame_count=base.available_frame_count + added.available_frame_count,
        file_names=base.file_names + added.file_names,
    )


def _convert_to_spin_array(data: object) -> Array:
    """Shape (fields, configurations, sites). A memory map is not copied."""
    try:
        array = np.asanyarray(data)
    except ValueError as error:
        raise InputError("The configurations differ in length.") from error
    if array.ndim not in (2, 3) or array.dtype.kind not in "fiub" or not array.size:
        shapes = "(configurations, sites) or (fields, configurations, sites)"
        raise InputError(f"Spins must be numbers of shape {shapes}, not {array.dtype} of shape {array.shape}.")
    return array if array.ndim == 3 else array[None]


def _concatenate_parts(parts: list[Array]) -> Array:
    shapes = [part.shape for part in parts]
    if len({(field_count, site_count) for field_count, _, site_count in shapes}) > 1:
        raise InputError("The files differ in their number of sites or of fields.")
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)


def _check_spin_values(values: Array, frame_indices: Array) -> None:
    is_invalid = (values != 1) & (values != -1)
    if is_invalid.any():
        field, frame, site = np.argwhere(is_invalid)[0]
        hint = " If 0 means down, use 2 * spins - 1." if np.isin(values, (0, 1)).all() else ""
        location = f"site {site + 1} of configuration {frame_indices[frame] + 1}"
        raise InputError(f"Spins must be +1 or -1, but {location} holds {values[field, frame, site]}.{hint}")


def _convert_fields(stated_fields: ArrayLike | None, field_count: int) -> Array:
    if stated_fields is None:
        return np.arange(field_count, dtype=float)
    fields = np.atleast_1d(np.asarray(stated_fields, dtype=float))
    if fields.shape != (field_count,) or not np.isfinite(fields).all() or len(set(fields)) < field_count:
        raise InputError(
            f"There are {field_count} sets of configurations, so {field_count} different fields are needed."
        )
    return fields


def _read_recorded_fields(path: Path) -> ArrayLike | None:
    record_path = get_record_sidecar_path(path)
    if not record_path.is_file():
        return None
    with translate_read_errors(record_path):
        return json.loads(record_path.read_bytes()).get("fields")


def _read_spins(path: Path) -> Array:
    if get_extension(path) not in SPIN_EXTENSIONS:
        raise InputError(f"Cannot read spins from {path}: its extension must be one of {', '.join(SPIN_EXTENSIONS)}.")
    if get_extension(path) == ".npy":
        with translate_read_errors(path):
            return np.load(path, mmap_mode="r", allow_pickle=False)
    table = read_table(path, TEXT_LIMITS)
    values = table.parse_columns([table.column_names.index(name) for name in table.list_numeric_headings()])
    # Sites and configurations may be numbered, in a first row and a first column.
    if _is_numbering(values[0]) or (np.isnan(values[0, 0]) and _is_numbering(values[0, 1:])):
        values = values[1:]
    return values[:, 1:] if _is_numbering(values[:, 0]) else values


def _is_numbering(values: Array) -> bool:
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
