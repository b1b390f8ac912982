"""Tempered SMC for one candidate model. Particles are normal scores, in which every prior is standard normal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.core.errors import InputError
from engine.core.parallel import has_executor, map_on_executor
from engine.core.types import Array
from engine.data.measurements import MeasurementTable
from engine.inference.smc import LogDensity, TemperingStage, iterate_tempering_stages
from engine.models.calibration.forward_model import ForwardModel
from engine.models.calibration.marginal_likelihood import (
    GroupLikelihood,
    compute_hierarchical_log_likelihood,
    compute_linearized_log_likelihood,
)
from engine.models.calibration.noise import compute_gaussian_log_likelihood, compute_noise_variances
from engine.models.calibration.parameter_space import ParameterSpace, Population

MOVES_PER_PARAMETER = 5
CORRECTION_MOVE_COUNT = 2
TARGET_RELATIVE_ESS = 0.75
SUPPORT_PROBE_COUNT = 200
MAX_LINEARIZED_BLOCK_SIZE = 4_000
COST_PER_TASK = 100_000
"""The unit of cost is one row of the pooled likelihood, for one particle."""
HIERARCHICAL_COST_PER_ROW = 10
MIN_EXECUTOR_TASK_COUNT = 16


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledLikelihood:
    """The likelihood of one θ for all rows."""

    forward_model: ForwardModel
    table: MeasurementTable
    is_noise_relative: bool

    def compute_log_likelihood(self, population: Population) -> Array:
        residuals = self.forward_model.compute_predictions(population.means, self.table.conditions) - self.table.values
        variances = compute_noise_variances(self.table, population.noise_stds, self.is_noise_relative)
        return compute_gaussian_log_likelihood(residuals, variances)


@dataclass(frozen=True, eq=False, kw_only=True)
class PosteriorSampler:
    space: ParameterSpace
    particle_count: int
    rng: np.random.Generator

    def iterate_pooled_stages(self, likelihood: PooledLikelihood) -> Iterator[TemperingStage]:
        return self._iterate_from_prior(
            partial(self._evaluate_in_tasks, likelihood.compute_log_likelihood, likelihood.table.row_count)
        )

    def iterate_hierarchical_stages(self, groups: Sequence[GroupLikelihood]) -> Iterator[TemperingStage]:
        """Temper to the posterior of the linearized model, and from there, usually in one stage, to the exact one."""
        cost_per_particle = HIERARCHICAL_COST_PER_ROW * max(group.table.row_count for group in groups)

        def compute_linearized(scores: Array) -> Array:
            blocks = np.array_split(scores, len(scores) // MAX_LINEARIZED_BLOCK_SIZE + 1)
            populations = (self.space.create_population(self.space.map_from_normal_scores(block)) for block in blocks)
            return np.concatenate([compute_linearized_log_likelihood(groups, each) for each in populations])

        def compute_linearized_log_posterior(scores: Array) -> Array:
            return _compute_log_prior(scores) + compute_linearized(scores)

        def compute_log_correction(scores: Array) -> Array:
            compute_exact = partial(compute_hierarchical_log_likelihood, groups)
            return self._evaluate_in_tasks(compute_exact, cost_per_particle, scores) - compute_linearized(scores)

        for linearized_stage in self._iterate_from_prior(compute_linearized):
            yield linearized_stage
        for stage in iterate_tempering_stages(
            linearized_stage.particles,
            compute_linearized_log_posterior,
            compute_log_correction,
            self.rng,
            move_count=CORRECTION_MOVE_COUNT,
        ):
            yield replace(
                stage,
                exponent=1.0,
                log_normalizer=linearized_stage.log_normalizer + stage.log_normalizer,
                log_normalizer_error=float(np.hypot(linearized_stage.log_normalizer_error, stage.log_normalizer_error)),
            )

    def _iterate_from_prior(self, compute_log_likelihood: LogDensity) -> Iterator[TemperingStage]:
        """The first stage is the prior itself."""
        free_count = len(self.space.free_columns)
        if free_count == 0:
            raise InputError("Every prior is a fixed value, so there is nothing to calibrate. Change `priors`.")
        scores = self.rng.standard_normal((self.particle_count, free_count))
        if not np.isfinite(compute_log_likelihood(scores[:SUPPORT_PROBE_COUNT])).any():
            raise InputError(
                f"The likelihood is zero or undefined at all of {SUPPORT_PROBE_COUNT} draws from the priors. "
                "Check `priors`."
            )
        yield TemperingStage(particles=scores, exponent=0.0, log_normalizer=0.0, log_normalizer_error=0.0)
        yield from iterate_tempering_stages(
            scores,
            _compute_log_prior,
            compute_log_likelihood,
            self.rng,
            target_relative_ess=TARGET_RELATIVE_ESS,
            move_count=MOVES_PER_PARAMETER * free_count,
        )

    def _evaluate_in_tasks(
        self, compute_log_likelihood: Callable[[Population], Array], cost_per_particle: int, scores: Array
    ) -> Array:
        min_task_count = MIN_EXECUTOR_TASK_COUNT if has_executor() else 1
        task_count = max(len(scores) * cost_per_particle // COST_PER_TASK, min_task_count)
        blocks = np.array_split(self.space.map_from_normal_scores(scores), min(task_count, len(scores)))
        populations = [self.space.create_population(block) for block in blocks]
        if task_count == 1:
            return compute_log_likelihood(*populations)
        return np.concatenate(list(map_on_executor(compute_log_likelihood, populations)))


def _compute_log_prior(scores: Array) -> Array:
    return -np.vecdot(scores, scores) / 2
