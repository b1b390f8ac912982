"""The rounds of training: checkpoints, learning-rate decay and the stopping criteria."""

from dataclasses import dataclass

import numpy as np

from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.core.types import Array
from engine.models.vae.architectures import AutoencoderNetworks
from engine.models.vae.trainer import ARD_WARM_UP_STEP_COUNT, ElboTrainer

MAX_ROUND_COUNT = 40
# Bounds the memory of the batches that are drawn at once.
MAX_STEPS_PER_CALL = 1_000
# Each plateau, a round that does not increase the ELBO, decays the learning rate.
PLATEAU_RATE_DECAY = 0.5
MAX_PLATEAU_COUNT = 3
ELBO_TOLERANCE = 0.003
"""In nats per frame, before it is scaled with the number of features."""
MAX_ELBO_DECREASE_PER_FEATURE = 1.0
"""In nats per frame. The noise of the optimizer is far smaller, so a larger decrease indicates divergence."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    networks: AutoencoderNetworks
    step: int
    elbo: float


def iterate_checkpoints(
    trainer: ElboTrainer, *, step_count: int | None, is_cartesian: bool, rng: np.random.Generator
) -> TrainingSteps[Checkpoint]:
    """Train for `step_count` steps or, if it is None, until the ELBO converges."""
    min_elbo_increase = _compute_min_elbo_increase(trainer.feature_count, is_cartesian)
    max_elbo_decrease = MAX_ELBO_DECREASE_PER_FEATURE * trainer.feature_count
    initial = previous = _create_checkpoint(trainer)
    yield initial
    best_elbo = -np.inf
    plateau_count = 0
    for end_step in _compute_round_end_steps(step_count):
        while trainer.step_count < end_step:
            chunk_step_count = min(end_step - trainer.step_count, MAX_STEPS_PER_CALL)
            trainer.run_steps(chunk_step_count, rng, rate_scale=PLATEAU_RATE_DECAY**plateau_count)
        checkpoint = _create_checkpoint(trainer)
        is_finite = all(np.isfinite(parameter).all() for parameter in checkpoint.networks.parameters)
        # The comparison is also false for an ELBO of NaN.
        if not (is_finite and checkpoint.elbo > max(initial.elbo, best_elbo) - max_elbo_decrease):
            message = f"it diverged, so the checkpoint at step {previous.step:,} is kept; try a lower learning rate"
            return StopReason(StopCode.DIVERGED, message)
        yield checkpoint
        previous = checkpoint
        if checkpoint.step > ARD_WARM_UP_STEP_COUNT:
            if step_count is None and checkpoint.elbo < best_elbo + min_elbo_increase:
                plateau_count += 1
            best_elbo = max(best_elbo, checkpoint.elbo)
        if plateau_count == MAX_PLATEAU_COUNT:
            return StopReason(StopCode.CONVERGED, "the ELBO stopped increasing")
    code = StopCode.LIMIT_REACHED if step_count is None else StopCode.COMPLETED
    return StopReason(code, f"the limit of {trainer.step_count:,} steps was reached")


def _create_checkpoint(trainer: ElboTrainer) -> Checkpoint:
    return Checkpoint(trainer.copy_networks(), trainer.step_count, trainer.estimate_elbo())


def _compute_min_elbo_increase(feature_count: int, is_cartesian: bool) -> float:
    if is_cartesian:
        # Every motion affects all Cartesian features, so this bounds the relative decrease of their residuals.
        return ELBO_TOLERANCE * feature_count
    # The noise of the ELBO estimate scales in the same way.
    return ELBO_TOLERANCE * np.sqrt(feature_count)


def _compute_round_end_steps(step_count: int | None) -> Array:
    """The step numbers grow quadratically, because the networks change fastest at the start."""
    rounds = np.arange(1, MAX_ROUND_COUNT + 1)
    if step_count is None:
        return 10 * rounds + 3 * rounds**2
    return np.unique(np.ceil(step_count * (rounds / MAX_ROUND_COUNT) ** 2).astype(int))
