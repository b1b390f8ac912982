"""Parsing the numbers in cells: with decimal commas, grouped thousands, percent signs and powers of ten."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

MISSING_VALUES = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "-nan", "none", "null"}
NUMBER = re.compile(r"[+-]?((\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)")
GROUPED_INTEGER = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


def fold_text(text: str) -> str:
    """Without differences of letter case, spacing and typography."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("−", "-").split())


def normalize_number(text: str) -> str:
    """Without spaces between thousands, a leading apostrophe or a percent sign, and with e for a power of ten."""
    if NUMBER.fullmatch(text):
        return text
    text = re.sub(r"\s*[×x]\s*10\^?(?=[+-]\d)", "e", fold_text(text))
    # A spreadsheet may show a negative number in parentheses, or with a trailing minus sign.
    text = re.sub(r"^\((\d[\d., ]*)\)$|^(\d[\d., ]*)-$", r"-\1\2", text)
    return re.sub(r"(?<=\d)[ '’](?=\d{3}(\D|$))|^'|\s*%$", "", text)


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(normalize_number(text)))


def find_decimal_mark(texts: Iterable[str], delimiter: str) -> str | None:
    """None if it is ambiguous: a comma before three digits may group thousands, unless a cell disproves that."""
    marks = set()
    has_decimal_comma = delimiter == ";"
    for text in texts:
        if "," in text or "." in text:
            marks.add(max(".,", key=text.rfind))
            has_decimal_comma = has_decimal_comma or ("," in text and not GROUPED_INTEGER.fullmatch(text))
    if "," not in marks:
        return "."
    return "," if has_decimal_comma and "." not in marks else None


def parse_number(text: str, decimal_mark: str) -> float | None:
    """Of a normalized cell: NaN if it is missing, and None if it is not a number with this decimal mark."""
    if text in MISSING_VALUES:
        return np.nan
    separator = "." if decimal_mark == "," else ","
    integer_part = text.partition(decimal_mark)[0]
    is_grouped = GROUPED_INTEGER.fullmatch(integer_part) and integer_part.count(separator) == text.count(separator)
    if not NUMBER.fullmatch(text) or text.count(decimal_mark) > 1 or (separator in text and not is_grouped):
        return None
    return float(text.replace(separator, "").replace(",", "."))


def format_cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.15g}" if isinstance(value, float | np.floating) else str(value)
