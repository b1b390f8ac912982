"""Which column of a table of measurements has which role, and its values in the engine's units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError, require_choice
from engine.core.types import Array
from engine.data.options import TableOptions
from engine.data.tables.table import Table, find_columns_by_name
from engine.data.units import UNITS, UnitConversion, find_conversion, is_percent, parse_heading

OPTIONAL_ROLES = ("uncertainty", "group")


@dataclass(frozen=True)
class ColumnResolver:
    """The options `columns` and `units` take precedence over the headings."""

    roles: tuple[str, ...]
    """Those that need a column."""
    options: TableOptions
    has_units: bool

    def __post_init__(self) -> None:
        for role in [*self._stated_headings, *self._stated_units]:
            require_choice("role of a column", role, [*self.roles, "uncertainty"])

    def list_matches(self, role: str, headings: Sequence[str]) -> list[int]:
        """The indices of the headings that can have this role."""
        if role in self._stated_headings or not (self.has_units or role in OPTIONAL_ROLES):
            return find_columns_by_name(self._stated_headings.get(role, role), headings)
        return [index for index, heading in enumerate(headings) if parse_heading(heading).role == role]

    def find_column_indices(self, table: Table) -> dict[str, int]:
        """For each of `roles`, and for the uncertainty if the table has one."""
        indices = {
            role: require_single_column(role, self.list_matches(role, table.headings), table) for role in self.roles
        }
        uncertainty_indices = [
            index
            for index in self.list_matches("uncertainty", table.headings)
            if index not in indices.values() and not _has_condition_unit(table.headings[index])
        ]
        if uncertainty_indices or "uncertainty" in self._stated_headings:
            indices["uncertainty"] = require_single_column("uncertainty", uncertainty_indices, table)
        return indices

    def parse_columns(self, table: Table, indices: Mapping[str, int], measured: str) -> dict[str, Array]:
        """The values of each of `roles`, and the absolute uncertainty. A row may lack its measured value, as NaN."""
        columns = dict(zip(indices, table.parse_columns(list(indices.values()), self.options.decimal).T, strict=True))
        has_value = ~np.isnan(columns[measured])
        for role in self.roles:
            if self.has_units:
                conversion = self._require_conversion(role, role, table, indices[role])
                columns[role] = columns[role] * conversion.factor + conversion.offset
            is_valid = np.isfinite(columns[role])
            if self.has_units:
                is_valid &= columns[role] > 0
            if len(invalid_rows := np.flatnonzero(has_value & ~is_valid)):
                line_number, cells = table.rows[invalid_rows[0]]
                problem = f"{cells[indices[role]]!r} is not a valid {role}."
                raise table.create_cell_error(line_number, indices[role], problem)
        if "uncertainty" in indices:
            columns["uncertainty"] = self._convert_uncertainties(table, indices["uncertainty"], columns, measured)
        else:
            columns["uncertainty"] = np.zeros(len(table.rows))
        return columns

    @property
    def _stated_headings(self) -> dict[str, str]:
        return dict(self.options.columns or {})

    @property
    def _stated_units(self) -> dict[str, str]:
        return dict(self.options.units or {})

    def _get_unit(self, role: str, heading: str) -> str:
        return self._stated_units.get(role) or parse_heading(heading).unit

    def _require_conversion(self, role: str, quantity: str, table: Table, index: int) -> UnitConversion:
        heading = table.headings[index]
        unit = self._get_unit(role, heading)
        if conversion := find_conversion(quantity, unit):
            return conversion
        choices = list(UNITS[quantity])
        if role == "uncertainty":
            choices.append("%")
        problem = f"has the unknown unit {unit!r}" if unit else "has no unit"
        raise InputError(
            f"The column {heading!r} of {table.name} {problem}. "
            f"Give it with `units`, as in {role}=UNIT, from: {', '.join(choices)}."
        )

    def _convert_uncertainties(self, table: Table, index: int, columns: Mapping[str, Array], measured: str) -> Array:
        """From percentages or the column's unit, to that of the measured values. An empty cell gives 0."""
        values = columns["uncertainty"]
        if len(invalid_rows := np.flatnonzero(np.isinf(values) | (values < 0))):
            problem = "an uncertainty must be finite, and cannot be negative."
            raise table.create_cell_error(table.get_line_number(invalid_rows[0]), index, problem)
        values = np.nan_to_num(values)
        is_relative = np.array([cells[index].endswith("%") for _, cells in table.rows])
        is_relative |= is_percent(self._get_unit("uncertainty", table.headings[index]))
        factor = 1.0
        if self.has_units and values[~is_relative].any():
            factor = self._require_conversion("uncertainty", measured, table, index).factor
        return values * np.where(is_relative, np.abs(columns[measured]) / 100, factor)


def require_single_column(role: str, indices: list[int], table: Table) -> int:
    """The only element of `indices`, which are the columns that can have this role."""
    if len(indices) == 1:
        return indices[0]
    if indices:
        headings = ", ".join(table.headings[index] for index in indices)
        problem = f"Several columns of {table.name} could be the {role}: {headings}"
    else:
        problem = f"No column of {table.name} is the {role}. There are: {', '.join(table.headings)}"
    remedy = "`group`" if role == "group" else f"`columns`, as in {role}=HEADING"
    if role == "pressure":
        remedy += ", or give `pressure` in bar"
    raise InputError(f"{problem}. Choose one with {remedy}.")


def _has_condition_unit(heading: str) -> bool:
    """Whether an uncertainty is that of a temperature or a pressure, and so not that of the measured value."""
    unit = parse_heading(heading).unit
    return any(find_conversion(quantity, unit) for quantity in ("temperature", "pressure"))
