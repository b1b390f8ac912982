"""The options for reading trajectories, spins and tables of measurements. docs/data.md and docs/weights.md use them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.errors import InputError
from engine.core.settings import Settings, declare_setting

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from engine.data.sources import TopologySource
    from engine.data.tables.reader import TableSources

BIAS_UNITS = ("kJ/mol", "kcal/mol", "kT")
DECIMAL_MARKS = (".", ",")


def _declare_frames() -> int | None:
    description = "Take exactly this many frames, evenly spaced."
    return declare_setting(None, description, default_text="all, or a uniform stride through a long input")


def _declare_decimal() -> str | None:
    description = "The decimal mark, where a table is ambiguous."
    return declare_setting(None, description, label="Decimal mark", choices=DECIMAL_MARKS, default_text="detected")


def _declare_sheet() -> str | None:
    return declare_setting(None, "The sheet of a workbook.", default_text="the only one with a table")


@dataclass(frozen=True, kw_only=True)
class LoadingOptions(Settings):
    """How the frames of a molecule or a liquid are read, selected and weighted."""

    top: TopologySource | None = declare_setting(
        None, "The topology, if the data hold none.", label="Topology", value_type=Path
    )
    select: str | None = declare_setting(
        None,
        "The atoms to keep, in mdtraj's selection language.",
        label="Atom selection",
        default_text="the solute, or all atoms of a liquid",
    )
    frames: int | None = _declare_frames()
    begin: float | None = declare_setting(
        None, "Skip the frames before this time.", label="Begin time", unit="ps", metavar="PS"
    )
    end: float | None = declare_setting(
        None, "Skip the frames after this time.", label="End time", unit="ps", metavar="PS"
    )
    no_pbc: bool = declare_setting(False, "Ignore the periodic box.", label="Ignore the periodic box")
    elements: Mapping[str, str | float] | None = declare_setting(
        None,
        "The element of the atoms with this name: a symbol such as Cl, a united atom such as CH2, "
        "a bead's mass in Da, or virtual.",
        flag="--element",
        metavar="NAME=VALUE",
        value_type=dict[str, str],
    )
    length_unit: float | None = declare_setting(
        None,
        "The length unit of a LAMMPS dump, such as σ.",
        unit="nm",
        is_positive=True,
        default_text="that of the dump's unit style, or else 0.1",
        metavar="NM",
    )
    temperature: float | None = declare_setting(
        None, "The temperature of the frames. Without it, energies are in kT.", unit="K", is_positive=True
    )
    columns: TableSources | None = declare_setting(
        None,
        "A table of values per frame, such as a COLVAR file. Give one for each replica.",
        label="Per-frame table",
        value_type=list[Path],
    )
    log_weights: TableSources | None = declare_setting(
        None,
        "The log-weights or the bias potential: a column of `columns`, or else a file.",
        label="Log-weights or bias",
        value_type=str,
    )
    bias_temperature: float | None = declare_setting(
        None,
        "The temperature of the biased simulation.",
        unit="K",
        is_positive=True,
        default_text="in a fit, `temperature`",
    )
    bias_unit: str | None = declare_setting(
        None, "The unit of the bias potential.", choices=BIAS_UNITS, default_text="the unit in the column's heading"
    )
    match_by_order: bool = declare_setting(
        False, "Take one row of the table per frame, and ignore its times.", label="Match rows by order"
    )
    decimal: str | None = _declare_decimal()
    sheet: str | None = _declare_sheet()

    def __post_init__(self) -> None:
        for unit in BIAS_UNITS:
            if str(self.bias_unit).casefold() == unit.casefold():
                object.__setattr__(self, "bias_unit", unit)
        super().__post_init__()
        if self.log_weights is None and (self.bias_temperature is not None or self.bias_unit is not None):
            raise InputError("`bias_temperature` and `bias_unit` apply to a bias potential. Give it as `log_weights`.")


@dataclass(frozen=True, kw_only=True)
class SpinOptions(Settings):
    """How configurations of a ring of spins are read."""

    fields: ArrayLike | None = declare_setting(
        None,
        "The external field of each set of configurations.",
        default_text="those in FILE.json, or else the index of each set",
        is_python_only=True,
    )
    frames: int | None = _declare_frames()


@dataclass(frozen=True, kw_only=True)
class TableOptions(Settings):
    """How a table of measurements is read."""

    group: str | Sequence[str] = declare_setting(
        (),
        "A column to group the rows by, or 'state' for equal conditions. Give several to compare them.",
        label="Group by",
        value_type=list[str],
    )
    columns: Mapping[str, str] | None = declare_setting(
        None,
        "The heading of the column with this role, such as temperature or uncertainty.",
        label="Column headings",
        flag="--column",
        metavar="ROLE=HEADING",
        value_type=dict[str, str],
    )
    units: Mapping[str, str] | None = declare_setting(
        None,
        "The unit of the column with this role.",
        label="Column units",
        flag="--unit",
        metavar="ROLE=UNIT",
        value_type=dict[str, str],
    )
    decimal: str | None = _declare_decimal()
    sheet: str | None = _declare_sheet()
    pressure: float | None = declare_setting(
        None, "The pressure of every row, if a table of diffusion has no such column.", unit="bar", is_positive=True
    )
