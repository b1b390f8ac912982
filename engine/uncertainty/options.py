"""The options of a prediction."""

from dataclasses import dataclass

from engine.core.settings import Settings, declare_setting
from engine.core.types import Bins

DEFAULT_LEVEL = 0.9


@dataclass(frozen=True, kw_only=True)
class PredictionOptions(Settings):
    """Each model accepts those that its `Predictor.supported_options` lists."""

    bins: Bins | None = declare_setting(
        None, "The lowest edge, the highest edge and the number of bins.", metavar="LOW HIGH COUNT"
    )
    residue: str | None = declare_setting(
        None, "The residue whose φ and ψ count, such as ALA2.", default_text="all, pooled"
    )
    posterior: str | None = declare_setting(
        None,
        "The Bayesian bootstrap, or the Laplace approximation of the papers.",
        choices=("bootstrap", "laplace"),
        default_text="bootstrap",
    )
    field: float | None = declare_setting(
        None, "For the Ising ring, the external field whose model is used.", default_text="the one nearest 0"
    )
    temperature: float | None = declare_setting(
        None,
        "For a run learned without data, the temperature to reweight to.",
        is_positive=True,
        default_text="the run's own",
    )

    @property
    def is_laplace(self) -> bool:
        return self.posterior == "laplace"
