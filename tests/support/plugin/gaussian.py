"""A complete model: a normal distribution of the radius of gyration, with a Bayesian bootstrap of its mean."""

from dataclasses import dataclass

import mdtraj as md
import numpy as np

from engine.core.errors import require_choice
from engine.core.quantities import Quantity
from engine.core.settings import ModelSettings, declare_setting
from engine.core.stopping import StopCode, StopReason
from engine.core.types import Array
from engine.data.loading import load_dataset
from engine.data.options import LoadingOptions
from engine.models.estimator import Estimator
from engine.observables.axes import Axis
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.predictor import Predictor


@dataclass(frozen=True, kw_only=True)
class GaussianSettings(ModelSettings):
    replicate_count: int = declare_setting(2_000, "The number of bootstrap replicates.", bounds=(10, 100_000))


@dataclass(frozen=True, eq=False)
class GaussianModel:
    """It also serves as the snapshot."""

    mean: float
    std: float
    mean_replicates: Array

    max_sample_count = 1_000_000

    def sample_positions(self, sample_count, rng, progress):
        return rng.normal(self.mean, self.std, (sample_count, 1))


class GaussianPredictor(Predictor):
    def __init__(self, model):
        self.model = model

    def predict(self, observable, options, progress):
        require_choice("observable", observable, ["mean_rg"])
        return Prediction(
            axes=(Axis(Quantity("index"), np.zeros(1)),),
            quantity=Quantity("mean radius of gyration", "nm"),
            estimate=np.array([self.model.mean]),
            draws=self.model.mean_replicates[:, None],
            has_exact_draws=True,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class GaussianEstimator(Estimator):
    snapshot_type = GaussianModel
    model_type = GaussianModel
    observable_names = ("mean_rg",)

    settings: GaussianSettings
    radii: Array

    @classmethod
    def prepare(cls, fit_input):
        dataset = load_dataset(fit_input.data, LoadingOptions.from_options(fit_input.options))
        return cls(settings=GaussianSettings.from_options(fit_input.options), radii=md.compute_rg(dataset.frames))

    def iterate_snapshots(self, history, rng):
        weights = rng.dirichlet(np.ones(len(self.radii)), self.settings.replicate_count)
        yield GaussianModel(self.radii.mean(), self.radii.std(), weights @ self.radii)
        return StopReason(StopCode.COMPLETED, "the estimate has a closed form")

    def create_model(self, history):
        return history[-1]

    def create_predictor(self, history, stop_reason):
        return GaussianPredictor(history[-1])

    def summarize(self, history, stop_reason):
        return {"frames": len(self.radii)}

    def describe_input(self):
        return f"{len(self.radii)} frames"
