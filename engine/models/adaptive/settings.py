"""The settings of adaptive sequential refinement."""

from dataclasses import dataclass

from engine.core.settings import declare_setting
from engine.models.molecule.settings import MoleculeSettings, declare_dimensions


@dataclass(frozen=True, kw_only=True)
class AdaptiveSettings(MoleculeSettings):
    dimensions: int = declare_dimensions(10)
    max_kernels: int = declare_setting(
        60, "The maximum number of Gaussian kernels in the latent potential.", label="Maximum kernels", bounds=(0, 500)
    )
