"""What an exporter receives beside the model."""

from dataclasses import dataclass, field

from engine.core.fingerprints import InputFingerprint
from engine.core.settings import Settings, declare_setting
from engine.core.types import FilePath


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Settings):
    temperature: float | None = declare_setting(
        None,
        "For LAMMPS, the temperature of the frames, if the fit had none.",
        unit="K",
        is_positive=True,
        default_text="the run's own",
    )


@dataclass(frozen=True, kw_only=True)
class ExportRequest:
    path: FilePath
    options: ExportOptions = field(default_factory=ExportOptions)
    protected_inputs: tuple[InputFingerprint, ...] = ()
    """`path` has been checked against them. An exporter that writes further files checks those."""
