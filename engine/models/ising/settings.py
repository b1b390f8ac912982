"""The settings of the Ising model."""

from dataclasses import dataclass

from engine.core.settings import ModelSettings, declare_setting


@dataclass(frozen=True, kw_only=True)
class IsingSettings(ModelSettings):
    ratio: int = declare_setting(
        2, "The number of fine spins per coarse spin. It must divide the number of sites.", bounds=(2, 64)
    )
    bodies: int = declare_setting(3, "The largest number of coarse spins in one term.", bounds=(1, 3))
    ard: bool = declare_setting(True, "Prune couplings by automatic relevance determination.", label="ARD")
