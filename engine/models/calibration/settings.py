"""The settings of a calibration, and the options for its input."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from engine.core.errors import InputError
from engine.core.settings import ModelSettings, Options, declare_setting
from engine.core.types import Array
from engine.data.options import TableOptions

PROPERTY_NAMES = ("viscosity", "diffusion")

type ForwardFunction = Callable[..., Array]
"""Takes each parameter as (particles, 1) and each condition as (rows,), by keyword. Returns (particles, rows)."""


@dataclass(frozen=True, kw_only=True)
class CalibrationSettings(ModelSettings):
    property: str | None = declare_setting(None, "The measured transport property of the gas.", choices=PROPERTY_NAMES)
    molar_mass: float | None = declare_setting(None, "The molar mass of the gas.", unit="g/mol", bounds=(1, 2_000))
    noise: str = declare_setting(
        "auto",
        "How the fitted noise scales. With auto, it is relative if the values span more than a factor of 20.",
        choices=("auto", "absolute", "relative"),
    )
    priors: tuple[str, ...] = declare_setting(
        (),
        "Replace a default prior, which info lists. The other forms are log:LOW:HIGH, normal:MEAN:DEVIATION "
        "and one fixed value.",
        flag="--prior",
        metavar="NAME=LOW:HIGH",
        value_type=list[str],
    )
    leave_out: tuple[str, ...] = declare_setting(
        (), "Ignore this group. The priors still derive from all groups.", metavar="GROUP", value_type=list[str]
    )
    particles: int = declare_setting(2_000, "The number of SMC particles.", bounds=(200, 200_000))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.property is not None and self.molar_mass is None:
            raise InputError("The molar mass of the gas is needed: give `molar_mass`, in g/mol.")

    @classmethod
    def from_options(cls, options: Options) -> Self:
        """Also accepts a mapping of `priors`, and a single string or any iterable for `priors` and `leave_out`."""
        priors = options.get("priors", ())
        if isinstance(priors, Mapping):
            # Imported here because it loads SciPy.
            from engine.models.calibration.priors import Prior

            priors = [f"{name}={Prior.parse(name, specification)}" for name, specification in priors.items()]
        normalized = {
            "priors": _convert_to_strings(priors),
            "leave_out": _convert_to_strings(options.get("leave_out", ())),
        }
        return super().from_options({**options, **normalized})


@dataclass(frozen=True, kw_only=True)
class CalibrationInputOptions(TableOptions):
    forward: ForwardFunction | None = declare_setting(
        None, "A forward model, instead of `property`.", label="Forward model", is_python_only=True
    )
    parameters: Mapping[str, float] | None = declare_setting(
        None, "The initial value of each parameter of `forward`.", is_python_only=True
    )
    measured: str = declare_setting("value", "The column that `forward` predicts.", is_python_only=True)


def _convert_to_strings(values: object) -> tuple[str, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (str(values),)
    return tuple(map(str, values))
