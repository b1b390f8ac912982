"""The settings and input options of the models that learn from an energy alone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.errors import InputError
from engine.core.settings import ModelSettings, Settings, declare_setting
from engine.data.options import LoadingOptions
from engine.simulation.defaults import DEFAULT_FORCE_FIELD, DEFAULT_TEMPERATURE_K

if TYPE_CHECKING:
    import torch
    from numpy.typing import ArrayLike

    from engine.data.dataset import TrajectoryDataset
    from engine.data.sources import Sources

type EnergyFunction = Callable[[torch.Tensor], torch.Tensor]
"""From points of shape (points, coordinates) to their energies, of shape (points,)."""

MAX_POTENTIAL_DIMENSIONS = 8
DEFAULT_BARRIER = 9.0
DEFAULT_TILT = 1.0
DEFAULT_MIX_FRAME_COUNT = 2_000


def _declare_rounds(default: int) -> int:
    return declare_setting(default, "The number of training rounds at the final temperature.", bounds=(1, 1_000))


@dataclass(frozen=True, kw_only=True)
class CoordinateSettings(ModelSettings):
    temperature: float = declare_setting(1.0, "kT, in the units of the energy.", label="kT", is_positive=True)


@dataclass(frozen=True, kw_only=True)
class MixtureSettings(CoordinateSettings):
    pass


@dataclass(frozen=True, kw_only=True)
class PotentialSettings(CoordinateSettings):
    """`barrier` and `tilt` are None for a user's energy function."""

    rounds: int = _declare_rounds(15)
    dimensions: int = declare_setting(
        1,
        "The number of latent dimensions. An energy function has one for each coordinate by default.",
        bounds=(1, MAX_POTENTIAL_DIMENSIONS),
    )
    barrier: float | None = declare_setting(
        None,
        "The barrier height of the double well without tilt.",
        bounds=(0, 100),
        default_text=f"{DEFAULT_BARRIER:g}",
    )
    tilt: float | None = declare_setting(
        None, "The slope of the double well along x1.", bounds=(-20, 20), default_text=f"{DEFAULT_TILT:g}"
    )


@dataclass(frozen=True, kw_only=True)
class PotentialInputOptions(Settings):
    bounds: ArrayLike | None = declare_setting(
        None,
        "For an energy function, (low, high) of each coordinate: a box that contains all its wells.",
        is_python_only=True,
    )
    energy: EnergyFunction | None = declare_setting(
        None, "The energy function of a run that is resumed, since a run file does not store it.", is_python_only=True
    )


@dataclass(frozen=True, kw_only=True)
class ForceFieldSettings(ModelSettings):
    """`force_field` holds the names of OpenMM's bundled files, and only the base names of a user's files."""

    temperature: float = declare_setting(
        DEFAULT_TEMPERATURE_K,
        "The temperature of the Boltzmann distribution. A run that is continued supplies its own by default.",
        unit="K",
        is_positive=True,
    )
    rounds: int = _declare_rounds(30)
    force_field: tuple[str, ...] = declare_setting(
        DEFAULT_FORCE_FIELD,
        "A force-field file in OpenMM's XML format, bundled or your own. Give several to combine them.",
        metavar="XML",
        value_type=list[str],
    )
    frames_share: float = declare_setting(
        0.5,
        "The initial weight of the frames of `mix` in the objective. It must be below 1.",
        label="Weight of the frames",
        bounds=(0, 1),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.frames_share == 1:
            raise InputError("`frames_share` must be below 1, so that the force field is part of the objective.")


@dataclass(frozen=True, kw_only=True)
class ForceFieldInputOptions(LoadingOptions):
    """The options that select atoms or describe a file format apply to the structure too; all apply to `mix`."""

    frames: int | None = declare_setting(
        None,
        "Take exactly this many frames of `mix`, evenly spaced.",
        default_text=f"at most {DEFAULT_MIX_FRAME_COUNT:,}",
    )
    mix: Sources | TrajectoryDataset | None = declare_setting(
        None,
        "A trajectory of the same molecule, to learn from together with the force field.",
        label="Trajectory to mix in",
        value_type=list[Path],
    )
    vacuum: bool = declare_setting(
        False, "Simulate in vacuum, although the structure or the force field has explicit water.", label="Allow vacuum"
    )
