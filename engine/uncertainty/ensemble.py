"""A posterior over models, as an ensemble of them. It keeps the models, so a new observable needs no refit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from engine.core.parallel import divide_rounding_up, map_on_executor
from engine.core.types import Array, Progress
from engine.inference.bootstrap import draw_bootstrap_weights

MEMBER_COUNT = 48
MAX_REFIT_FRAME_COUNT = 3_000


class ModelSampler[Model](Protocol):
    """Draws models near a fitted one. It must be picklable. Its models need only support prediction."""

    def refit_model(self, frame_slice: slice, frame_weights: Array, rng: np.random.Generator) -> Model:
        """The fitted model, updated for the frames of `frame_slice` under `frame_weights`."""

    def sample_laplace_model(self, rng: np.random.Generator) -> Model:
        """A draw from the Laplace approximation of the posterior."""


@dataclass(frozen=True, eq=False)
class EnsembleMember[Model]:
    model: Model
    frame_weights: Array
    """The bootstrap weights of all frames."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MemberFactory[Model]:
    model_sampler: ModelSampler[Model]
    frame_weights: Array
    statistical_inefficiency: float
    is_laplace: bool

    def draw_member(self, rng: np.random.Generator) -> EnsembleMember[Model]:
        frame_count = len(self.frame_weights)
        factors = draw_bootstrap_weights(frame_count, self.statistical_inefficiency, rng)
        if self.is_laplace:
            model = self.model_sampler.sample_laplace_model(rng)
        else:
            # Each kept frame gets the summed factors of its block, which preserves the variance of the bootstrap.
            stride = divide_rounding_up(frame_count, MAX_REFIT_FRAME_COUNT)
            weights = self.frame_weights[::stride] * np.add.reduceat(factors, np.arange(0, frame_count, stride))
            weights *= frame_count / weights.sum()
            model = self.model_sampler.refit_model(slice(None, None, stride), weights, rng)
        return EnsembleMember(model, self.frame_weights * factors)


class PosteriorEnsemble[Model]:
    """The members are drawn in the first call of `map_members`, each in the same task as its evaluation."""

    def __init__(self, factory: MemberFactory[Model], seed: Sequence[int]) -> None:
        self._factory = factory
        self._seed = seed
        self._members: list[EnsembleMember[Model]] = []

    def map_members[Result](
        self, function: Callable[[EnsembleMember[Model]], Result], progress: Progress
    ) -> list[Result]:
        """`function` must be picklable."""
        outcomes: Iterator[tuple[EnsembleMember[Model], Result]]
        if self._members:
            outcomes = zip(self._members, map_on_executor(function, self._members), strict=True)
        else:
            rngs = np.random.default_rng(self._seed).spawn(MEMBER_COUNT)
            outcomes = map_on_executor(partial(_draw_and_evaluate, self._factory, function), rngs)
        members = []
        results = []
        for member, result in outcomes:
            members.append(member)
            results.append(result)
            progress("Drawing from the posterior", len(results), MEMBER_COUNT)
        self._members = members
        return results


def _draw_and_evaluate[Model, Result](
    factory: MemberFactory[Model], function: Callable[[EnsembleMember[Model]], Result], rng: np.random.Generator
) -> tuple[EnsembleMember[Model], Result]:
    member = factory.draw_member(rng)
    return member, function(member)
