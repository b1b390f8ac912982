"""The settings of the liquid model."""

from dataclasses import dataclass

from engine.core.settings import ModelSettings, declare_setting
from engine.forcefields.parameters import BASIS_SIZES


@dataclass(frozen=True, kw_only=True)
class LiquidSettings(ModelSettings):
    basis: str = declare_setting(
        "splines", "The basis of the pair potential: 16 cubic B-splines, or 40 tapered sines.", choices=BASIS_SIZES
    )
    ard: bool | None = declare_setting(
        None,
        "Prune basis functions by automatic relevance determination.",
        label="ARD",
        default_text="on for sines, off for splines",
    )
    three_body: str = declare_setting(
        "auto",
        "The strength of the Stillinger-Weber term. With auto, it is learned for water and off for other liquids.",
        label="Three-body",
        choices=("auto", "learned", "fixed", "off"),
    )
    cutoff: float | None = declare_setting(
        None,
        "The cutoff of the pair potential, at most half the box.",
        unit="nm",
        default_text="2.2 / ∛density, which includes the second shell",
    )
    temperature: float | None = declare_setting(
        None, "The temperature of the frames. Without it, energies are in kT.", label="T", unit="K", is_positive=True
    )
