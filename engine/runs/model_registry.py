"""The models that `fit`, `learn`, `calibrate` and `load` know. Importing it loads their settings, but no estimator."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from engine.core.errors import InputError, require_choice
from engine.core.plugins import load_plugins
from engine.core.settings import ModelSettings, Options, Setting, Settings
from engine.data.options import LoadingOptions, SpinOptions
from engine.models.adaptive.settings import AdaptiveSettings
from engine.models.calibration.settings import CalibrationInputOptions, CalibrationSettings
from engine.models.ising.settings import IsingSettings
from engine.models.learn.settings import (
    ForceFieldInputOptions,
    ForceFieldSettings,
    MixtureSettings,
    PotentialInputOptions,
    PotentialSettings,
)
from engine.models.liquid.settings import LiquidSettings
from engine.models.vae.settings import VaeSettings

if TYPE_CHECKING:
    from engine.models.estimator import AnyEstimator

DEFAULT_MODEL = "adaptive"

type Command = Literal["fit", "learn", "calibrate"]


@dataclass(frozen=True)
class ModelRegistration:
    name: str
    estimator: type[AnyEstimator] | str
    settings_type: type[ModelSettings]
    input_options_type: type[Settings] = LoadingOptions
    command: Command = "fit"

    def load_estimator_type(self) -> type[AnyEstimator]:
        return resolve_name(self.estimator) if isinstance(self.estimator, str) else self.estimator

    def get_declarations(self) -> dict[str, Setting]:
        """Every keyword that the model accepts. A setting takes precedence over an input option of its name."""
        return self.input_options_type.get_declarations() | self.settings_type.get_declarations()

    def check_option_names(self, options: Options) -> None:
        unknown_names = sorted(options.keys() - self.get_declarations().keys())
        if unknown_names:
            settings = ", ".join(f"`{name}`" for name in self.settings_type.get_declarations())
            raise InputError(f"The {self.name} model has no setting `{unknown_names[0]}`. It has: {settings}.")


BUILT_IN_MODELS = (
    ModelRegistration("adaptive", "engine.models.adaptive.estimator:AdaptiveEstimator", AdaptiveSettings),
    ModelRegistration("vae", "engine.models.vae.estimator:VaeEstimator", VaeSettings),
    ModelRegistration("liquid", "engine.models.liquid.estimator:LiquidEstimator", LiquidSettings),
    ModelRegistration("ising", "engine.models.ising.estimator:IsingEstimator", IsingSettings, SpinOptions),
    ModelRegistration(
        "force-field",
        "engine.models.learn.force_field_estimator:ForceFieldEstimator",
        ForceFieldSettings,
        ForceFieldInputOptions,
        command="learn",
    ),
    ModelRegistration(
        "potential",
        "engine.models.learn.potential_estimator:PotentialEstimator",
        PotentialSettings,
        PotentialInputOptions,
        command="learn",
    ),
    ModelRegistration(
        "mixture", "engine.models.learn.mixture_estimator:MixtureEstimator", MixtureSettings, Settings, command="learn"
    ),
    ModelRegistration(
        "calibration",
        "engine.models.calibration.estimator:CalibrationEstimator",
        CalibrationSettings,
        CalibrationInputOptions,
        command="calibrate",
    ),
)

_registrations = {registration.name: registration for registration in BUILT_IN_MODELS}


def register_model(
    name: str,
    estimator: type[AnyEstimator] | str,
    settings_type: type[ModelSettings],
    input_options_type: type[Settings] = LoadingOptions,
) -> None:
    """Make a model available to `fit` and `load`, and derive the command's options from its settings.

    Parameters
    ----------
    name : str
        The value of `model` that selects it. Run files store this name.
    estimator : type or str
        A subclass of `Estimator`, or its location as ``"module:Class"``, which is imported on first use.
    settings_type : type
        The subclass of `ModelSettings` that the estimator holds.
    input_options_type : type
        The declarations of the options for reading its input. By default, those of trajectories.

    Raises
    ------
    InputError
        If `name` is that of a built-in model.
    """
    if any(registration.name == name for registration in BUILT_IN_MODELS):
        raise InputError(f"{name!r} is a built-in model. Choose another name.")
    _registrations[name] = ModelRegistration(name, estimator, settings_type, input_options_type)


def get_registrations(command: Command | None = None) -> Mapping[str, ModelRegistration]:
    """By name: all models, or those that one command offers."""
    load_plugins()
    return {name: each for name, each in _registrations.items() if command in (None, each.command)}


def get_registration(name: str) -> ModelRegistration:
    registrations = get_registrations()
    require_choice("`model`", name, registrations)
    return registrations[name]
