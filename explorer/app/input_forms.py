"""The options that the file dialog offers, as fields or typed flags. Their declarations give the labels and types."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.core.settings import Setting
from engine.data.options import LoadingOptions, TableOptions
from engine.models.calibration.settings import CalibrationSettings
from engine.models.learn.settings import ForceFieldInputOptions
from explorer.app.parameter_names import replace_with_flags, replace_with_labels

MODEL_LABEL = "Model"


class FormField(NamedTuple):
    setting: Setting
    placeholder: str = ""
    """What an empty field stands for."""
    width: int = 0

    @property
    def label(self) -> str:
        has_unit = self.setting.unit not in ("", self.placeholder)
        return f"{self.setting.label} ({self.setting.unit})" if has_unit else self.setting.label


@dataclass(frozen=True, eq=False, kw_only=True)
class InputForm:
    rows: Sequence[Sequence[FormField]]
    typed_declarations: Mapping[str, Setting]
    """Those that may be typed as flags. Any client can do so, so none may name a file or a device."""
    typed_placeholder: str
    typed_width: int

    def replace_keywords(self, text: str, typed_names: Collection[str] = ()) -> str:
        """Name a parameter by its field's label, unless it has no field or is one of `typed_names`."""
        labels = {field.setting.name: field.label for row in self.rows for field in row}
        labels |= {"model": MODEL_LABEL, "property": MODEL_LABEL}
        text = replace_with_labels(text, {name: label for name, label in labels.items() if name not in typed_names})
        # The dialog recognizes a topology among the files by its extension.
        text = text.replace("`top`", "the other files")
        return replace_with_flags(text, self.typed_declarations)


def _create_trajectory_form() -> InputForm:
    loading = LoadingOptions.get_declarations()
    # The files give `top` and `columns`, and the view has a widget for `frames`.
    typed_declarations = {name: each for name, each in loading.items() if name not in ("top", "columns", "frames")}
    return InputForm(
        rows=[
            [
                FormField(loading["select"], "the solute", width=150),
                FormField(loading["temperature"], "unknown", width=80),
                FormField(loading["begin"], "start", width=70),
                FormField(loading["end"], "end", width=70),
            ],
            [
                FormField(loading["log_weights"], "no weights", width=130),
                FormField(loading["bias_unit"], "from its heading", width=136),
                FormField(loading["bias_temperature"], "the same", width=88),
                FormField(loading["no_pbc"]),
            ],
        ],
        typed_declarations=typed_declarations | {"vacuum": ForceFieldInputOptions.get_declarations()["vacuum"]},
        typed_placeholder="such as --element CL1=Cl",
        typed_width=200,
    )


TRAJECTORY_FORM = _create_trajectory_form()
CALIBRATION_FORM = InputForm(
    rows=[[FormField(CalibrationSettings.get_declarations()["molar_mass"], "g/mol", width=70)]],
    typed_declarations=TableOptions.get_declarations(),
    typed_placeholder="such as --group lab --unit temperature=K",
    typed_width=290,
)


def get_input_form(model_name: str) -> InputForm:
    return CALIBRATION_FORM if model_name == "calibration" else TRAJECTORY_FORM
