"""Parsing a column's heading into its role and unit, and converting units."""

import re
from typing import NamedTuple

from engine.data.tables.cells import fold_text

# For each quantity, the factors to its base unit, which is listed first.
UNITS: dict[str, dict[str, float]] = {
    "temperature": {"K": 1, "kelvin": 1, "°C": 1, "degC": 1, "C": 1, "celsius": 1},
    "pressure": {
        "bar": 1,
        "atm": 1.01325,
        "Pa": 1e-5,
        "hPa": 1e-3,
        "kPa": 1e-2,
        "MPa": 10,
        "mbar": 1e-3,
        "torr": 1.01325 / 760,
    },
    "viscosity": {
        "µPa s": 1,
        "Pa s": 1e6,
        "mPa s": 1e3,
        "µP": 0.1,
        "micropoise": 0.1,
        "cP": 1e3,
        "P": 1e5,
        "kg/(m s)": 1e6,
    },
    "diffusion": {"cm²/s": 1, "m²/s": 1e4, "mm²/s": 1e-2, "nm²/ps": 1e-2},
}
CELSIUS_UNITS = {"°C", "degC", "C", "celsius"}
ZERO_CELSIUS_K = 273.15
ROLE_PATTERNS = {
    "temperature": r"t|temp|temperature",
    "pressure": r"p|press|pressure",
    "viscosity": r"((dynamic|shear|measured) )?(viscosity|visc)( (eta|η|mu|μ))?|eta|η|mu|μ",
    "diffusion": r"(self )?(diffusion|diffusivity)( (coefficient|coeff|constant))?( d)?|d|d11|d self",
    "uncertainty": r"(.* )?(uncertainty|unc|error|err|sd|std|stdev|stderr|deviation|u|sigma|σ|±)( .*)?",
    "group": r"(group|lab|laboratory|source|series|set ?up|data ?set|author|ref|reference|experiment|study|run)s?"
    r"( (id|name|no))?",
}
POWER_OF_TEN = re.compile(r"(?:[x×]?\s*10\^?|1e)\(?([+-]\d+)\)?\s*[x×]?")


class ParsedHeading(NamedTuple):
    role: str | None
    """None if it is unknown."""
    unit: str


class UnitConversion(NamedTuple):
    """The value in the base unit is `factor * value + offset`."""

    factor: float
    offset: float


def parse_heading(heading: str) -> ParsedHeading:
    """Parse a heading such as "T/K", "η [µPa s]" or "p_bar"."""
    text = fold_text(heading)
    # Each split is a candidate pair of a name and a unit.
    splits = []
    if bracketed := re.fullmatch(r"(?P<name>.*?)\s*[(\[](?P<unit>.*)[)\]]", text):
        # In "u(η) (%)", the unit is in the last pair of brackets.
        last_unit = re.split(r"[)\]]\s*[(\[]", bracketed["unit"])[-1]
        splits += [(bracketed["name"], last_unit), (bracketed["name"], bracketed["unit"])]
    splits.append((text, ""))
    splits += [(text[: match.start()], text[match.end() :]) for match in re.finditer(r" in |\s*[/,_ ]\s*", text)]
    candidates = [
        ParsedHeading(role, unit)
        for name, unit in splits
        for role, pattern in ROLE_PATTERNS.items()
        if re.fullmatch(pattern, _normalize_name(name))
    ]
    for candidate in candidates:
        if is_percent(candidate.unit) or any(find_conversion(quantity, candidate.unit) for quantity in UNITS):
            return candidate
    # An unknown unit needs brackets or a slash: "viscosity error" is not a viscosity in the unit "error".
    for candidate in candidates:
        if bracketed or not candidate.unit or "/" in text:
            return candidate
    return ParsedHeading(None, bracketed["unit"] if bracketed else "")


def get_base_unit(quantity: str) -> str:
    return next(iter(UNITS[quantity]))


def find_conversion(quantity: str, unit: str) -> UnitConversion | None:
    """None if `unit`, which may start with a power of ten, is not a unit of `quantity`."""
    text = fold_text(unit)
    scale = 1.0
    if power := POWER_OF_TEN.match(text):
        text = text[power.end() :]
        scale = 10.0 ** int(power[1])
    for name, factor in UNITS[quantity].items():
        if _normalize_unit(text) == _normalize_unit(fold_text(name)):
            return UnitConversion(scale * factor, ZERO_CELSIUS_K if name in CELSIUS_UNITS else 0.0)
    return None


def is_percent(unit: str) -> bool:
    return fold_text(unit) in {"%", "percent", "pct"}


def _normalize_name(name: str) -> str:
    return " ".join(re.sub(r"[_.-]", " ", name).split())


def _normalize_unit(unit: str) -> str:
    unit = re.sub(r"micro(?=pa)|μ", "u", re.sub(r"^(deg(rees)?\s*|[o˚]\s*)(?=c)", "°", unit))
    return re.sub(r"[\s·⋅*._^()/]|-1|per|-", "", unit)
