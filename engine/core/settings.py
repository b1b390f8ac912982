"""Settings, each declared once as a dataclass field.

Validation, the command's options, the page's widgets, the keys of links and the reference page derive from the
declaration. A module that declares settings imports no heavy library, so that `grainscope --help` answers at once.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from types import NoneType
from typing import Self, Union, get_args, get_origin

from engine.core.errors import MAX_SEED, InputError, require_between, require_choice, require_positive

type Options = Mapping[str, object]
"""Keyword arguments by name. One that was not given is absent, and never None."""


@dataclass(frozen=True, kw_only=True)
class Setting:
    """The declaration of one setting."""

    name: str = ""
    default: object
    description: str
    label: str = ""
    """For a widget. By default, the name with spaces and a capital."""
    flag: str = ""
    """For the command. By default, the name with hyphens."""
    unit: str = ""
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    is_positive: bool = False
    default_text: str = ""
    """What a default of None stands for."""
    metavar: str = ""
    value_type: object = None
    """In text interfaces: bool, int, float, str, Path, list[str], list[Path], or dict[str, str] for NAME=VALUE."""
    is_python_only: bool = False
    """Whether the value is an object, such as a function, that has no text form."""

    def format_default(self) -> str:
        """The default as help texts show it. Empty if there is none."""
        match self.default:
            case _ if self.default_text:
                return self.default_text
            case None:
                return ""
            case bool():
                return "on" if self.default else "off"
            case float():
                return f"{self.default:g}"
            case tuple():
                return " ".join(map(str, self.default))
        return str(self.default)

    def validate(self, value: object) -> object:
        """Return the value as a built-in type, so that a NumPy scalar or an integer for a float is accepted."""
        reference = f"`{self.name}`"
        if value is None and self.default is None:
            return None
        if self.choices:
            require_choice(reference, value, self.choices)
        if self.value_type is bool:
            if value not in (True, False):
                raise InputError(f"{reference} must be True or False, not {value!r}.")
            return bool(value)
        if self.value_type is str and isinstance(self.default, str):
            return str(value)
        if self.value_type not in (int, float):
            return value
        if not isinstance(value, Real):
            raise InputError(f"{reference} must be a number, not {value!r}.")
        number: float
        if self.value_type is float:
            number = float(value)
        elif isinstance(value, Integral):
            number = int(value)
        elif float(value).is_integer():
            number = int(float(value))
        else:
            raise InputError(f"{reference} must be an integer, not {value!r}.")
        if self.bounds is not None:
            require_between(reference, number, *self.bounds, self.unit)
        if self.is_positive:
            require_positive(reference, number, self.unit)
        return number


def declare_setting[Value](
    default: Value,
    description: str,
    *,
    label: str = "",
    flag: str = "",
    unit: str = "",
    choices: Collection[str] = (),
    bounds: tuple[float, float] | None = None,
    is_positive: bool = False,
    default_text: str = "",
    metavar: str = "",
    value_type: object = None,
    is_python_only: bool = False,
) -> Value:
    """Declare a field of a `Settings` dataclass. The keywords are the attributes of `Setting`."""
    setting = Setting(
        default=default,
        description=description,
        label=label,
        flag=flag,
        unit=unit,
        choices=tuple(choices),
        bounds=bounds,
        is_positive=is_positive,
        default_text=default_text,
        metavar=metavar,
        value_type=value_type,
        is_python_only=is_python_only,
    )
    return field(default=default, metadata={"setting": setting})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The base of frozen, keyword-only dataclasses whose fields come from `declare_setting`."""

    def __post_init__(self) -> None:
        for name, setting in self.get_declarations().items():
            object.__setattr__(self, name, setting.validate(getattr(self, name)))

    @classmethod
    def get_declarations(cls) -> dict[str, Setting]:
        declarations = {}
        for each in fields(cls):
            setting: Setting = each.metadata["setting"]
            declarations[each.name] = replace(
                setting,
                name=each.name,
                label=setting.label or each.name.replace("_", " ").capitalize(),
                flag=setting.flag or f"--{each.name.replace('_', '-')}",
                value_type=setting.value_type or _strip_optional(each.type),
            )
        return declarations

    @classmethod
    def from_options(cls, options: Options) -> Self:
        """Build from those of `options` that this class declares."""
        return cls(**{each.name: options[each.name] for each in fields(cls) if each.name in options})

    def to_options(self) -> dict[str, object]:
        return drop_none_values({each.name: getattr(self, each.name) for each in fields(self)})


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Settings):
    """The settings of a model. They are saved with its runs."""

    seed: int = declare_setting(0, "The same seed gives the same result.", bounds=(0, MAX_SEED))


def drop_none_values(options: Mapping[str, object]) -> dict[str, object]:
    """Among options, None stands for one that was not given."""
    return {name: value for name, value in options.items() if value is not None}


def _strip_optional(annotation: object) -> object:
    if get_origin(annotation) is not Union:
        return annotation
    members = [member for member in get_args(annotation) if member is not NoneType]
    return members[0] if len(members) == 1 else annotation
