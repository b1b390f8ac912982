"""Named physical quantities."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str = ""

    def format_label(self, name: str | None = None) -> str:
        """The name, or `name` in its place, followed by the unit in parentheses."""
        label = name or self.name
        return f"{label} ({self.unit})" if self.unit else label
