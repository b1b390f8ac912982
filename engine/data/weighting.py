"""From a table's column of log-weights or of a bias potential, to the weights of frames."""

import re
from collections.abc import Sequence

import numpy as np

from engine.core.constants import KJ_PER_KCAL, KJ_PER_MOL_K
from engine.core.errors import InputError
from engine.core.types import Array
from engine.data.dataset import Weighting
from engine.data.options import BIAS_UNITS, LoadingOptions
from engine.data.tables.cells import fold_text
from engine.data.tables.table import find_columns_by_name
from engine.inference.weights import compute_ess

KJ_PER_MOL_PER_UNIT = {"kJ/mol": 1.0, "kcal/mol": KJ_PER_KCAL}
UNIT_PATTERNS = {
    "kJ/mol": re.compile(r"(?<![a-z])(kj|kilojoules?)(?!o)"),
    "kcal/mol": re.compile(r"(?<![a-z])(kcal|kilocal)"),
    "kT": re.compile(r"(?<![a-z])(k_?b? ?|r)t(?![a-z])"),
}
# PLUMED's bias components, Colvars's E_name, the boost of accelerated MD, and plain words.
BIAS_HEADING = re.compile(r"(?<!un)bias|boost|^e_\w|^(d|delta ?)?v(_\w+| ?[(\[/].*)?$|umbrella|restraint[ _]?e")
ENERGY_HEADING = re.compile(r"energy|potential|^[eu]( ?[(\[].*)?$|(?<![a-z])(ev|hartree)(?![a-z])")
LOG_WEIGHT_HEADING = re.compile(r"(log|ln)[ _.(-]?w")
MIN_ESS = 3
# This floor keeps every subset of the frames from having a total weight of zero.
MIN_RELATIVE_LOG_WEIGHT = -200


def is_bias_heading(heading: str) -> bool:
    return bool(BIAS_HEADING.search(fold_text(heading))) and not _is_log_weight_heading(heading)


def infer_weight_column(headings: Sequence[str], table_name: str) -> str:
    """The only column whose heading suggests a bias or log-weights, or else the only column."""
    candidates = [heading for heading in headings if is_bias_heading(heading) or _is_log_weight_heading(heading)]
    distinct_candidates = {_prefer_rbias(heading, headings) for heading in candidates or headings}
    if len(distinct_candidates) != 1:
        raise InputError(
            f"{table_name} has the columns {', '.join(headings)}. "
            "Give it as `columns`, and the name of one column as `log_weights`."
        )
    return distinct_candidates.pop()


def find_weight_columns(names: str, headings: Sequence[str], table_name: str) -> list[str]:
    """The headings of the columns to add up. `names` is one name, or several joined by +."""
    weight_headings = []
    for name in [names] if find_columns_by_name(names, headings) else names.split("+"):
        matches = [headings.index(name)] if name in headings else find_columns_by_name(name, headings)
        if len(matches) != 1:
            raise InputError(f"There is no single column {name!r} in {table_name}. There are: {', '.join(headings)}.")
        weight_headings.append(_prefer_rbias(headings[matches[0]], headings))
    return list(dict.fromkeys(weight_headings))


def list_bias_notes(headings: Sequence[str], used_headings: Sequence[str]) -> list[str]:
    """Warnings of a bias that is not removed, and of a metadynamics bias that is taken as static."""
    biases = dict.fromkeys(_prefer_rbias(heading, headings) for heading in headings if is_bias_heading(heading))
    notes = []
    if unused := [heading for heading in biases if heading not in used_headings]:
        remedy = f"`log_weights={'+'.join([*used_headings, *unused])}` would remove it"
        notes.append(f"The bias in {', '.join(unused)} is not used, so the results still include it; {remedy}.")
    if any(re.fullmatch(r"metad\w*\.bias", fold_text(heading)) for heading in used_headings):
        notes.append("The metadynamics bias has no rbias column (CALC_RCT), so it is taken as static.")
    return notes


def resolve_weighting(headings: Sequence[str], options: LoadingOptions) -> Weighting:
    """A bias needs its unit and, unless that is kT, its temperature."""
    name = "+".join(headings)
    stated_units = {
        unit for heading in headings for unit, pattern in UNIT_PATTERNS.items() if pattern.search(fold_text(heading))
    }
    is_energy = any(is_bias_heading(heading) or _is_energy_heading(heading) for heading in headings)
    if not (is_energy or stated_units or options.bias_unit or options.bias_temperature):
        return Weighting(name)
    units = stated_units | ({options.bias_unit} if options.bias_unit else set())
    if len(units) > 1:
        raise InputError(f"The bias {name!r} has conflicting units: {' and '.join(sorted(units))}. Check `bias_unit`.")
    unit = next(iter(units), None)
    temperature = options.bias_temperature or options.temperature
    missing = []
    if unit is None:
        missing.append(f"its unit with `bias_unit` ({', '.join(BIAS_UNITS)})")
    if unit != "kT" and temperature is None:
        missing.append("the simulation's temperature in K with `bias_temperature`")
    if missing:
        raise InputError(f"The column {name!r} is a bias energy. Give {', and '.join(missing)}.")
    return Weighting(name, unit, temperature)


def convert_to_log_weights(values: Array, weighting: Weighting) -> Array:
    if weighting.unit not in KJ_PER_MOL_PER_UNIT or weighting.temperature is None:
        return values
    return values * (KJ_PER_MOL_PER_UNIT[weighting.unit] / (KJ_PER_MOL_K * weighting.temperature))


def compute_weights(log_weights: Array) -> Array:
    """Importance weights with a mean of 1."""
    weights = np.zeros(len(log_weights))
    ess = 0.0
    if np.isfinite(log_weights.max()):
        weights = np.exp(np.maximum(log_weights - log_weights.max(), MIN_RELATIVE_LOG_WEIGHT))
        ess = compute_ess(weights)
    if ess < MIN_ESS:
        raise InputError(
            f"The effective sample size of the weights is {ess:.1f} of {len(weights):,} frames; "
            f"the minimum is {MIN_ESS}. If they are a bias, check `bias_unit` and `bias_temperature`."
        )
    return weights / weights.mean()


def _is_energy_heading(heading: str) -> bool:
    return bool(ENERGY_HEADING.search(fold_text(heading))) and not _is_log_weight_heading(heading)


def _is_log_weight_heading(heading: str) -> bool:
    return bool(LOG_WEIGHT_HEADING.search(fold_text(heading)))


def _prefer_rbias(heading: str, headings: Sequence[str]) -> str:
    """A metadynamics bias grows with time. PLUMED's rbias has that offset, c(t), subtracted."""
    rbias_heading = re.sub(r"\.bias\b", ".rbias", heading)
    return rbias_heading if rbias_heading in headings else heading
