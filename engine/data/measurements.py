"""A table of measurements to calibrate against, in the engine's units."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from engine.core.errors import InputError, require_between, require_shapes
from engine.core.quantities import Quantity
from engine.core.types import Array
from engine.data.measurement_columns import ColumnResolver
from engine.data.measurement_groups import read_groupings
from engine.data.options import TableOptions
from engine.data.tables.reader import MissingHeadingError, TableLimits, TableSource, read_table
from engine.data.tables.table import Table
from engine.data.units import get_base_unit

DEFAULT_OPTIONS = TableOptions()
MIN_MEASUREMENT_COUNT = 3
MAX_MEASUREMENT_COUNT = 20_000
LIMITS = TableLimits(max_file_size=5_000_000, max_row_count=MAX_MEASUREMENT_COUNT + 1)
SIGNIFICANT_DIGIT_COUNT = 10


@dataclass(frozen=True, eq=False)
class MeasurementTable:
    file_names: tuple[str, ...]
    notes: tuple[str, ...]
    measured_quantity: Quantity
    condition_quantities: tuple[Quantity, ...]
    conditions: Array
    """Shape (rows, conditions)."""
    values: Array
    uncertainties: Array
    """Standard deviations, and 0 where none is given."""
    grouping_names: tuple[str, ...]
    """The alternative partitions of the rows into groups."""
    group_labels: Array
    """Shape (rows, groupings)."""

    def __post_init__(self) -> None:
        row_count = self.values.size
        require_shapes((row_count,), values=self.values, uncertainties=self.uncertainties)
        require_shapes((row_count, len(self.condition_quantities)), conditions=self.conditions)
        require_shapes((row_count, len(self.grouping_names)), group_labels=self.group_labels)

    @property
    def row_count(self) -> int:
        return len(self.values)

    def take_rows(self, rows: Array) -> MeasurementTable:
        """`rows` are indices or a mask."""
        return replace(
            self,
            conditions=self.conditions[rows],
            values=self.values[rows],
            uncertainties=self.uncertainties[rows],
            group_labels=self.group_labels[rows],
        )

    def split_by_group(self, grouping_index: int = 0) -> dict[str, MeasurementTable]:
        labels = self.group_labels[:, grouping_index]
        return {str(label): self.take_rows(labels == label) for label in np.unique(labels)}

    def average_replicates(self) -> MeasurementTable:
        """One row for each set of conditions: the inverse-variance mean.

        Its variance is the weighted variance of the replicates plus the propagated variance of their mean.
        """
        _, first_rows, state_indices = np.unique(self.conditions, axis=0, return_index=True, return_inverse=True)
        weights = self.uncertainties**-2.0 if self.uncertainties.all() else np.ones(self.row_count)
        weights = weights / np.bincount(state_indices, weights)[state_indices]
        means = np.bincount(state_indices, weights * self.values)
        residuals = self.values - means[state_indices]
        variances = np.bincount(state_indices, weights * (residuals**2 + weights * self.uncertainties**2))
        return replace(self.take_rows(first_rows), values=means, uncertainties=np.sqrt(variances))


def load_table(
    source: TableSource,
    measured: str,
    conditions: Sequence[str],
    options: TableOptions = DEFAULT_OPTIONS,
    *,
    has_units: bool,
) -> MeasurementTable:
    """Read the columns with the roles `measured` and `conditions`, sorted by conditions and value.

    With `has_units`, a role is a quantity of `UNITS`, whose column is recognized by its usual headings and converted.
    Without it, a role is the heading itself.
    """
    constants = {"pressure": options.pressure} if options.pressure is not None and "pressure" in conditions else {}
    resolver = ColumnResolver((*(role for role in conditions if role not in constants), measured), options, has_units)
    table = _read_measurement_rows(source, resolver)
    _check_row_count(table)
    if constants and resolver.list_matches("pressure", table.headings):
        raise InputError(f"{table.name} has a column of pressures, so `pressure` does not apply.")

    column_indices = resolver.find_column_indices(table)
    columns = resolver.parse_columns(table, column_indices, measured)
    columns |= {role: np.full(len(table.rows), value) for role, value in constants.items()}
    has_value = ~np.isnan(columns[measured])
    measured_rows = replace(table, load_rows=lambda: list(compress(table.rows, has_value)), plain_values=None)
    _check_row_count(measured_rows)
    # Rounded, so that the same measurements in other units give an identical result.
    numbers = _round_significant(np.column_stack([columns[role] for role in (*conditions, measured, "uncertainty")]))
    numbers = numbers[has_value]
    condition_values, measured_columns = np.hsplit(numbers, [len(conditions)])
    values, uncertainties = measured_columns.T

    groupings = read_groupings(
        measured_rows,
        [options.group] if isinstance(options.group, str) else options.group,
        condition_values,
        named_indices=resolver.list_matches("group", table.headings),
        used_indices=set(column_indices.values()),
    )
    notes = []
    if not has_value.all():
        notes.append(f"Left out {np.sum(~has_value)} rows without a {measured}.")
    if not groupings:
        notes.append("No column names two or more groups, so there is no hierarchical model.")
    quantities = {role: Quantity(role, get_base_unit(role) if has_units else "") for role in (*conditions, measured)}
    measurements = MeasurementTable(
        file_names=(Path(source).name,) if isinstance(source, str | os.PathLike) else (),
        notes=tuple(notes),
        measured_quantity=quantities[measured],
        condition_quantities=tuple(quantities[role] for role in conditions),
        conditions=condition_values,
        values=values,
        uncertainties=uncertainties,
        grouping_names=tuple(groupings),
        group_labels=np.array(list(groupings.values()), dtype=str).reshape(len(groupings), len(values)).T,
    )
    return measurements.take_rows(np.lexsort(numbers.T[::-1]))


def _read_measurement_rows(source: TableSource, resolver: ColumnResolver) -> Table:
    # A missing pressure gets a message of its own, which names the option.
    required_roles = [role for role in resolver.roles if role != "pressure"]

    def is_heading(cells: list[str]) -> bool:
        return all(resolver.list_matches(role, cells) for role in required_roles)

    try:
        return read_table(source, LIMITS, is_heading=is_heading, sheet=resolver.options.sheet)
    except MissingHeadingError as error:
        raise InputError(
            f"No row of {source!s} has headings for {' and '.join(required_roles)}. "
            "Name them with `columns`, as in ROLE=HEADING."
        ) from error


def _check_row_count(table: Table) -> None:
    require_between("The number of measurements", len(table.rows), MIN_MEASUREMENT_COUNT, MAX_MEASUREMENT_COUNT)


def _round_significant(values: Array) -> Array:
    return np.char.mod(f"%.{SIGNIFICANT_DIGIT_COUNT}g", values).astype(float)
