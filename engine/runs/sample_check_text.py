"""The held-out check of a run's summary, in words. The terminal, the notebook and the page share it."""

from collections.abc import Mapping
from typing import NamedTuple

TOO_FEW_FRAMES_TEXT = "too few frames to hold any out"
HYDROGEN_BONDS = "hydrogen_bonds"


class CheckedProperty(NamedTuple):
    name: str
    is_passed: bool
    sample_error: float
    training_error: float
    counts: tuple[float, float] | None
    """For hydrogen bonds, the mean number in a sample and in a held-out frame."""

    def format_details(self) -> str:
        text = f"error {self.sample_error:.2f} (training frames {self.training_error:.2f})"
        if self.counts is None:
            return text
        sample_count, held_out_count = map(format_mean_count, self.counts)
        return f"{text}; {sample_count} per structure (held-out frames {held_out_count})"


def list_checked_properties(check: Mapping[str, object]) -> list[CheckedProperty]:
    """`check` is the value of `SampleCheck.summarize`. A property that no structure has is omitted."""
    properties = []
    for name, entry in check.items():
        match entry:
            case {"passed": bool(is_passed), "sample_error": float(error), "training_error": float(training_error)}:
                counts = _get_hydrogen_bond_counts(check) if name == HYDROGEN_BONDS else None
                if error or training_error or any(counts or ()):
                    properties.append(CheckedProperty(name, is_passed, error, training_error, counts))
    return properties


def format_verdict(check: Mapping[str, object]) -> str:
    frame_count = check.get("held_out_frames")
    verb = "match" if check.get("passed") else "differ from"
    return f"samples {verb} {frame_count} held-out frames"


def format_mean_count(count: float) -> str:
    """With at least two significant digits, down to 0.01."""
    return f"{count:.{2 if count < 1 else 1 if count < 100 else 0}f}"


def describe_sample_check[Value](summary: Mapping[str, Value]) -> dict[str, Value | str | dict[str, str]]:
    """Return `summary` with one line of text for each property. A summary without "sample_check" is unchanged."""
    described: dict[str, Value | str | dict[str, str]] = dict(summary)
    match summary:
        case {"sample_check": None}:
            described["sample_check"] = TOO_FEW_FRAMES_TEXT
        case {"sample_check": Mapping() as check}:
            described["sample_check"] = {"result": format_verdict(check)} | {
                each.name: f"{'passed' if each.is_passed else 'FAILED'}: {each.format_details()}"
                for each in list_checked_properties(check)
            }
    return described


def _get_hydrogen_bond_counts(check: Mapping[str, object]) -> tuple[float, float] | None:
    match check:
        case {"hydrogen_bonds_per_structure": {"samples": float(count), "held_out_frames": float(held_out_count)}}:
            return count, held_out_count
    return None
