"""The groups of a table of measurements, such as its laboratories, for the hierarchical model."""

from collections.abc import Sequence

from engine.core.errors import require_between
from engine.core.types import Array
from engine.data.measurement_columns import require_single_column
from engine.data.tables.cells import MISSING_VALUES, fold_text, is_number
from engine.data.tables.table import Table, find_columns_by_name

MAX_GROUP_COUNT = 200
STATE_GROUPING = "state"
"""The grouping that puts rows with equal conditions together."""
# "Na" and "none" can be the labels of groups.
MISSING_LABELS = MISSING_VALUES - {"na", "none"}
SUMMARY_LABELS = {"total", "totals", "sum", "mean", "average"}


def read_groupings(
    table: Table, names: Sequence[str], conditions: Array, *, named_indices: list[int], used_indices: set[int]
) -> dict[str, list[str]]:
    """Each row's label under each of the groupings `names`.

    Without `names`, the grouping is the column in `named_indices`, whose heading suggests one, or else the column of
    text that is not in `used_indices`. It is dropped if it has a single group.
    """
    groupings = {}
    if not names and (candidate_indices := named_indices or _list_text_columns(table, used_indices)):
        index = require_single_column("group", candidate_indices, table)
        groupings[table.headings[index] or "group"] = _read_labels(table, index)
    for name in names:
        matches = find_columns_by_name(name, table.headings)
        if name == STATE_GROUPING and not matches:
            groupings[name] = [", ".join(f"{value:g}" for value in row) for row in conditions]
        else:
            index = require_single_column("group", matches, table)
            groupings[table.headings[index]] = _read_labels(table, index)
    min_group_count = 2 if names else 1
    for name, labels in groupings.items():
        require_between(f"The number of groups by {name!r}", len(set(labels)), min_group_count, MAX_GROUP_COUNT)
    return {name: labels for name, labels in groupings.items() if len(set(labels)) > 1}


def _list_text_columns(table: Table, excluded_indices: set[int]) -> list[int]:
    return [
        index
        for index in range(len(table.headings))
        if index not in excluded_indices
        and all(cells[index] and not is_number(cells[index]) for _, cells in table.rows)
    ]


def _read_labels(table: Table, index: int) -> list[str]:
    """Labels that differ only in case or spacing get the spelling of the first."""
    spellings: dict[str, str] = {}
    labels = []
    for line_number, cells in table.rows:
        label = cells[index]
        key = fold_text(label)
        if key in MISSING_LABELS:
            raise table.create_cell_error(line_number, index, "the group is missing. Write it on every row.")
        if key in SUMMARY_LABELS:
            problem = f"{label!r} looks like a summary row, not a group. Remove the row."
            raise table.create_cell_error(line_number, index, problem)
        labels.append(spellings.setdefault(key, " ".join(label.split())))
    return labels
