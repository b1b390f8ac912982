"""The declared settings that each command takes as options."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from engine.core.settings import ModelSettings, Setting
from engine.exporters.request import ExportOptions
from engine.runs.exporter_registry import list_export_formats
from engine.runs.model_registry import DEFAULT_MODEL, Command, get_registrations
from engine.uncertainty.options import DEFAULT_LEVEL, PredictionOptions

ANY_MODEL = ""
# Python may pass a forward model instead, so their declarations have a default.
REQUIRED_CALIBRATION_SETTINGS = ("property", "molar_mass")

LEVEL = Setting(
    name="level",
    flag="--level",
    default=DEFAULT_LEVEL,
    description="The probability that a band contains the true value at each position.",
    value_type=float,
)


@dataclass(frozen=True, kw_only=True)
class DeclaredOption:
    """One option of a command. Several models may each declare a setting of its name."""

    settings: Mapping[str, Setting]
    """By model name, or under `ANY_MODEL` if the option does not belong to a model."""
    unsupported_models: tuple[str, ...] = ()
    """The command's models that do not take it."""
    is_required: bool = False

    @property
    def primary_setting(self) -> Setting:
        """That of the first registered model, which determines the flag."""
        return next(iter(self.settings.values()))


def list_declared_options(command_name: str) -> list[DeclaredOption]:
    seed = ModelSettings.get_declarations()["seed"]
    match command_name:
        case "fit":
            return [_create_option(_declare_model()), *_list_model_options("fit")]
        case "learn":
            return _list_model_options("learn")
        case "calibrate":
            return _list_model_options("calibrate", REQUIRED_CALIBRATION_SETTINGS)
        case "simulate":
            return [_create_option(seed)]
        case "sample":
            return [_create_option(seed), _create_option(PredictionOptions.get_declarations()["field"])]
        case "bands":
            return [_create_option(each) for each in (LEVEL, *PredictionOptions.get_declarations().values())]
        case "export":
            options = map(_create_option, ExportOptions.get_declarations().values())
            return [_create_option(_declare_format(), is_required=True), *options]
        case "compare":
            return [_create_option(LEVEL)]
    return []


def _create_option(setting: Setting, *, is_required: bool = False) -> DeclaredOption:
    return DeclaredOption(settings={ANY_MODEL: setting}, is_required=is_required)


def _list_model_options(command: Command, required_names: Collection[str] = ()) -> list[DeclaredOption]:
    registrations = get_registrations(command)
    settings_by_name: dict[str, dict[str, Setting]] = {}
    for model_name, registration in registrations.items():
        for name, setting in registration.get_declarations().items():
            if not setting.is_python_only:
                settings_by_name.setdefault(name, {})[model_name] = setting
    options = [
        DeclaredOption(
            settings=settings,
            unsupported_models=tuple(model_name for model_name in registrations if model_name not in settings),
            is_required=name in required_names,
        )
        for name, settings in settings_by_name.items()
    ]
    return sorted(options, key=lambda option: (not option.is_required, bool(option.unsupported_models)))


def _declare_model() -> Setting:
    return Setting(
        name="model",
        flag="--model",
        default=DEFAULT_MODEL,
        description="The coarse-graining method.",
        choices=tuple(get_registrations("fit")),
        value_type=str,
    )


def _declare_format() -> Setting:
    return Setting(
        name="format",
        flag="--format",
        default=None,
        description="Every run exports to HTML. The other formats depend on its model.",
        choices=tuple(list_export_formats()),
        value_type=str,
    )
