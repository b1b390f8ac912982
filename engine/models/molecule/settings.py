"""The settings that adaptive refinement and the autoencoder share."""

from dataclasses import dataclass
from typing import ClassVar

from engine.core.errors import InputError
from engine.core.settings import ModelSettings, declare_setting
from engine.features.choices import COORDINATE_CHOICES


def declare_dimensions(max_dimensions: int) -> int:
    return declare_setting(2, "The number of latent dimensions.", bounds=(1, max_dimensions))


@dataclass(frozen=True, kw_only=True)
class MoleculeSettings(ModelSettings):
    """A subclass redeclares `dimensions` with its own upper bound, through `declare_dimensions`."""

    global_decoder_settings: ClassVar[tuple[str, ...]] = ("noise", "repair")

    dimensions: int = declare_dimensions(2)
    coordinates: str = declare_setting(
        "auto",
        "The coordinates that the model is fitted in. With auto, they follow from the molecule.",
        choices=COORDINATE_CHOICES,
    )
    decoder: str = declare_setting(
        "auto",
        "A mixture of local models of the frames, or one global Gaussian. With auto, it is local unless a setting of "
        "the global decoder is changed.",
        choices=("auto", "local", "global"),
    )
    noise: str = declare_setting(
        "correlated",
        "Whether the global decoder's noise is correlated between features that share atoms.",
        choices=("correlated", "independent"),
    )
    repair: bool = declare_setting(True, "Restore the global decoder's bond lengths, and remove its steric overlaps.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.decoder == "local" and (names := self._list_changed_global_settings()):
            raise InputError(f"`{names[0]}` applies only to the global decoder, and not to `decoder=local`.")

    @property
    def has_local_decoder(self) -> bool:
        return self.decoder != "global" and not self._list_changed_global_settings()

    def _list_changed_global_settings(self) -> list[str]:
        declarations = self.get_declarations()
        return [name for name in self.global_decoder_settings if getattr(self, name) != declarations[name].default]
