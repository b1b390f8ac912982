"""The settings of the variational autoencoder, and its presets."""

from dataclasses import dataclass
from typing import ClassVar, Self

from engine.core.errors import require_choice
from engine.core.settings import Options, declare_setting
from engine.models.molecule.settings import MoleculeSettings, declare_dimensions

PRESETS: dict[str, Options] = {
    "default": {},
    "published": {
        "coordinates": "cartesian",
        "noise": "independent",
        "repair": False,
        "prior": "normal",
        "sampler": "gibbs",
        "epochs": 8_000,
        "learning_rate": 1e-3,
    },
}


@dataclass(frozen=True, kw_only=True)
class VaeSettings(MoleculeSettings):
    global_decoder_settings: ClassVar[tuple[str, ...]] = (
        *MoleculeSettings.global_decoder_settings,
        "preset",
        "sampler",
    )

    dimensions: int = declare_dimensions(32)
    preset: str = declare_setting(
        "default", "With published, the networks and default settings are those of the thesis.", choices=PRESETS
    )
    prior: str = declare_setting("mixture", "The latent prior p(z).", choices=("mixture", "normal"))
    ard: bool = declare_setting(True, "Prune decoder weights by automatic relevance determination.", label="ARD")
    sampler: str = declare_setting(
        "ancestral", "How the global decoder's latent points are drawn.", choices=("ancestral", "gibbs")
    )
    epochs: int | None = declare_setting(
        None, "The number of passes over the frames.", bounds=(1, 1_000_000), default_text="until the ELBO converges"
    )
    learning_rate: float = declare_setting(0.02, "Adam's initial learning rate.", is_positive=True)
    device: str = declare_setting("cpu", "The PyTorch device to train on, such as cpu, cuda or mps.")

    @classmethod
    def from_options(cls, options: Options) -> Self:
        preset = str(options.get("preset", "default"))
        require_choice("`preset`", preset, PRESETS)
        return super().from_options({**PRESETS[preset], **options})
