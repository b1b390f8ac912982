"""Sampling the posterior of each candidate model, as a sequence of snapshots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.types import Array
from engine.inference.smc import TemperingStage
from engine.models.calibration.forward_model import ForwardModel
from engine.models.calibration.least_squares import LeastSquaresFitter, PooledFit
from engine.models.calibration.marginal_likelihood import GroupLikelihood
from engine.models.calibration.parameter_space import ParameterSpace
from engine.models.calibration.predictive import PREDICTIVE_DRAW_COUNT, sample_new_groups, simulate_measurements
from engine.models.calibration.problem import AVERAGED, CalibrationProblem
from engine.models.calibration.snapshots import CalibrationSnapshot, CandidatePosterior
from engine.models.calibration.tempering import PooledLikelihood, PosteriorSampler

MAX_SNAPSHOT_PARTICLE_COUNT = 600
MAX_GROUP_DRAW_COUNT = 1_000


@dataclass(frozen=True, eq=False, kw_only=True)
class CandidateTrainer:
    problem: CalibrationProblem
    forward_model: ForwardModel
    pooled_fit: PooledFit
    candidate_name: str
    rng: np.random.Generator

    @property
    def space(self) -> ParameterSpace:
        return self.problem.candidates[self.candidate_name].space

    def iterate_snapshots(self) -> Iterator[CalibrationSnapshot]:
        sampler = PosteriorSampler(space=self.space, particle_count=self.problem.settings.particles, rng=self.rng)
        groups = self._create_group_likelihoods()
        if groups:
            stages = sampler.iterate_hierarchical_stages(groups)
        else:
            stages = sampler.iterate_pooled_stages(self._create_pooled_likelihood())
        # Look one stage ahead, because the last snapshot holds the posterior.
        stage = next(stages)
        for next_stage in stages:
            yield self._create_snapshot(stage)
            stage = next_stage
        yield self._create_snapshot(stage, self._create_posterior(stage, groups))

    def _create_pooled_likelihood(self) -> PooledLikelihood:
        table = self.problem.active_table
        return PooledLikelihood(
            forward_model=self.forward_model,
            table=table.average_replicates() if self.candidate_name == AVERAGED else table,
            is_noise_relative=self.problem.is_noise_relative,
        )

    def _create_group_likelihoods(self) -> list[GroupLikelihood]:
        """Empty unless the candidate is hierarchical."""
        grouping_index = self.problem.candidates[self.candidate_name].grouping_index
        if grouping_index is None:
            return []
        tables = self.problem.active_table.split_by_group(grouping_index).values()
        is_noise_relative = self.problem.is_noise_relative
        estimates = LeastSquaresFitter(self.forward_model, is_noise_relative).fit_groups(
            tables,
            prior_means=self.pooled_fit.estimate,
            prior_stds=self.pooled_fit.parameter_scales,
            rms_residual=self.pooled_fit.rms_residual,
        )
        return [
            GroupLikelihood(
                forward_model=self.forward_model,
                table=table,
                linearization_point=estimate,
                is_noise_relative=is_noise_relative,
            )
            for table, estimate in zip(tables, estimates, strict=True)
        ]

    def _create_snapshot(
        self, stage: TemperingStage, posterior: CandidatePosterior | None = None
    ) -> CalibrationSnapshot:
        scores = _subsample_particles(stage.particles, MAX_SNAPSHOT_PARTICLE_COUNT)
        return CalibrationSnapshot(
            candidate_name=self.candidate_name,
            exponent=stage.exponent,
            particles=self.space.map_from_normal_scores(scores),
            posterior=posterior,
        )

    def _create_posterior(self, stage: TemperingStage, groups: Sequence[GroupLikelihood]) -> CandidatePosterior:
        particles = self.space.map_from_normal_scores(stage.particles)
        new_groups = sample_new_groups(
            self.problem, self.candidate_name, particles, group_count=PREDICTIVE_DRAW_COUNT, rng=self.rng
        )
        group_parameters = None
        if groups:
            population = self.space.create_population(_subsample_particles(particles, MAX_GROUP_DRAW_COUNT))
            group_parameters = np.stack([group.sample_parameters(population, self.rng) for group in groups], axis=1)
        conditions = self.problem.create_condition_grid()
        curves = simulate_measurements(self.problem, self.forward_model, new_groups, conditions)
        return CandidatePosterior(
            particles=particles,
            log_evidence=stage.log_normalizer,
            log_evidence_error=stage.log_normalizer_error,
            new_group_parameters=new_groups.parameters,
            predictive_curves=curves.astype(np.float32),
            group_parameters=group_parameters,
        )


def _subsample_particles(particles: Array, max_count: int) -> Array:
    return particles[:: len(particles) // max_count + 1]
