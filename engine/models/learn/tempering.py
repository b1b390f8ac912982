"""The training rounds: adaptive annealing to the final temperature, then a fixed number of rounds there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.inference.smc import solve_tempering_increment
from engine.inference.weights import normalize_log_weights, resample_indices
from engine.models.learn.generator import LatentGenerator
from engine.models.learn.importance_sample import ImportanceSample
from engine.models.learn.snapshots import GeneratorSnapshot
from engine.models.learn.trainer import ForwardKlTerm, GeneratorTrainer, TargetDensity

SNAPSHOT_SAMPLE_COUNT = 1_000
ANNEALING_RELATIVE_ESS = 0.7
RESAMPLING_RELATIVE_ESS = 0.3
# The limits on the factor by which kT changes in one round. The lower one guarantees that annealing ends.
MIN_TEMPERATURE_RATIO = 1.03
MAX_TEMPERATURE_RATIO = 1.4
MIN_RATE_SCALE = 0.03


@dataclass(frozen=True, kw_only=True)
class TrainingSchedule:
    final_kt: float
    round_count: int
    """At `final_kt`."""
    steps_per_round: int
    batch_size: int
    final_sample_count: int
    seed: int

    def create_round_rng(self, snapshot_index: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, snapshot_index])


def create_initial_snapshot(
    generator: LatentGenerator,
    target: TargetDensity,
    schedule: TrainingSchedule,
    *,
    kt: float,
    evaluation_count: int = 0,
) -> GeneratorSnapshot:
    """`evaluation_count` is the number of energy evaluations that initializing `generator` took."""
    trainer = GeneratorTrainer(generator, target, kt=kt, is_annealing=kt > schedule.final_kt)
    return GeneratorSnapshot(
        model=generator,
        sample=trainer.draw_sample(SNAPSHOT_SAMPLE_COUNT, schedule.create_round_rng(0)),
        kt=kt,
        evaluation_count=evaluation_count + SNAPSHOT_SAMPLE_COUNT,
    )


def iterate_rounds(
    history: Sequence[GeneratorSnapshot],
    target: TargetDensity,
    schedule: TrainingSchedule,
    forward_term: ForwardKlTerm | None = None,
) -> TrainingSteps[GeneratorSnapshot]:
    """Continue a non-empty history. A round depends only on earlier snapshots, so resuming changes no result."""
    snapshot = history[-1]
    snapshot_count = len(history)
    completed_count = _count_final_rounds(history, schedule.final_kt)
    while completed_count < schedule.round_count:
        rng = schedule.create_round_rng(snapshot_count)
        kt = select_next_kt(snapshot.sample, kt=snapshot.kt, final_kt=schedule.final_kt)
        is_at_final_kt = kt == schedule.final_kt
        completed_fraction = completed_count / schedule.round_count
        trainer = GeneratorTrainer(snapshot.model, target, kt=kt, is_annealing=kt > schedule.final_kt)
        trainer.train_round(
            step_count=schedule.steps_per_round,
            batch_size=schedule.batch_size,
            rate_scale=MIN_RATE_SCALE + (1 - MIN_RATE_SCALE) * (1 - completed_fraction) ** 2,
            # The frames follow the distribution at the final temperature, and would contradict any other.
            forward_term=_decay_forward_term(forward_term, completed_fraction) if is_at_final_kt else None,
            rng=rng,
        )
        snapshot_count += 1
        if is_at_final_kt:
            completed_count += 1
        sample_count = schedule.final_sample_count if completed_count == schedule.round_count else SNAPSHOT_SAMPLE_COUNT
        snapshot = GeneratorSnapshot(
            model=trainer.build_generator(),
            sample=trainer.draw_sample(sample_count, rng),
            kt=kt,
            evaluation_count=snapshot.evaluation_count + schedule.steps_per_round * schedule.batch_size + sample_count,
        )
        yield snapshot
    return StopReason(StopCode.COMPLETED, f"{schedule.round_count} rounds at the final temperature were done")


def select_next_kt(sample: ImportanceSample, *, kt: float, final_kt: float) -> float:
    """Cool by the step that retains `ANNEALING_RELATIVE_ESS`, or heat by the largest ratio.

    The step is solved on `sample` after resampling with tempered weights, which removes its steric clashes.
    """
    if kt <= final_kt:
        return min(kt * MAX_TEMPERATURE_RATIO, final_kt)
    log_weights = sample.compute_log_weights(kt)
    exponent = solve_tempering_increment(log_weights, max_increment=1.0, target_relative_ess=RESAMPLING_RELATIVE_ESS)
    weights = normalize_log_weights(exponent * log_weights).weights
    energies = sample.energies[resample_indices(weights, len(weights), np.random.default_rng(0))]
    beta_increment = solve_tempering_increment(
        -energies, max_increment=(MAX_TEMPERATURE_RATIO - 1) / kt, target_relative_ess=ANNEALING_RELATIVE_ESS
    )
    beta = max(1 / kt + beta_increment, MIN_TEMPERATURE_RATIO / kt)
    return max(1 / beta, final_kt)


def _count_final_rounds(history: Sequence[GeneratorSnapshot], final_kt: float) -> int:
    """The consecutive rounds at `final_kt` that end `history`. The initial snapshot is not a round."""
    return len(list(takewhile(lambda snapshot: snapshot.kt == final_kt, reversed(history[1:]))))


def _decay_forward_term(term: ForwardKlTerm | None, completed_fraction: float) -> ForwardKlTerm | None:
    """Its weight decays linearly, and reaches 0 after half of the rounds."""
    decay = 1 - 2 * completed_fraction
    if term is None or decay <= 0:
        return None
    return replace(term, loss_weight=decay * term.loss_weight)
