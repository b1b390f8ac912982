"""The training schedule of a molecule, and the frames that are mixed into its objective."""

from collections.abc import Sequence

import numpy as np

from engine.core.constants import KJ_PER_MOL_K
from engine.core.errors import InputError
from engine.core.stopping import TrainingSteps
from engine.data.dataset import TrajectoryDataset
from engine.models.learn.molecule_initialization import initialize_generator
from engine.models.learn.molecule_target import MoleculeTarget
from engine.models.learn.settings import ForceFieldSettings
from engine.models.learn.snapshots import GeneratorSnapshot
from engine.models.learn.tempering import TrainingSchedule, create_initial_snapshot, iterate_rounds
from engine.models.learn.trainer import ForwardKlTerm

INITIAL_TEMPERATURE_RATIO = 3.0
STEPS_PER_ROUND = 150
BATCH_SIZE = 128
# The last snapshot has this many atom positions, within the limits on its number of samples.
FINAL_POSITION_COUNT = 450_000
MIN_FINAL_SAMPLE_COUNT = 5_000
MAX_FINAL_SAMPLE_COUNT = 20_000
MAX_VIOLATING_FRAME_FRACTION = 0.2


def create_forward_term(dataset: TrajectoryDataset, target: MoleculeTarget, max_loss_weight: float) -> ForwardKlTerm:
    """Frames that violate the restraints of `target` are dropped."""
    features = target.featurizer.compute_features(dataset.frames.xyz)
    is_violating = target.compute_violation_mask(features)
    if is_violating.mean() > MAX_VIOLATING_FRAME_FRACTION:
        raise InputError(
            f"{is_violating.mean():.0%} of the frames differ from the structure in a chiral center, a ring pucker or "
            f"a peptide bond; the limit is {MAX_VIOLATING_FRAME_FRACTION:.0%}."
        )
    frame_count, feature_count = features.shape
    return ForwardKlTerm(
        features=features[~is_violating],
        frame_weights=dataset.weights[~is_violating],
        # With fewer frames than features, maximum likelihood would make the noise covariance singular.
        loss_weight=max_loss_weight * frame_count / (frame_count + feature_count),
    )


def iterate_molecule_snapshots(
    history: Sequence[GeneratorSnapshot],
    target: MoleculeTarget,
    settings: ForceFieldSettings,
    forward_term: ForwardKlTerm | None,
    rng: np.random.Generator,
) -> TrainingSteps[GeneratorSnapshot]:
    sample_count = FINAL_POSITION_COUNT // target.featurizer.topology.n_atoms
    schedule = TrainingSchedule(
        final_kt=KJ_PER_MOL_K * settings.temperature,
        round_count=settings.rounds,
        steps_per_round=STEPS_PER_ROUND,
        batch_size=BATCH_SIZE,
        final_sample_count=int(np.clip(sample_count, MIN_FINAL_SAMPLE_COUNT, MAX_FINAL_SAMPLE_COUNT)),
        seed=settings.seed,
    )
    if not history:
        generator = initialize_generator(
            target.layout,
            temperature_ratio=INITIAL_TEMPERATURE_RATIO,
            frame_features=None if forward_term is None else forward_term.features,
            rng=rng,
        )
        initial_kt = INITIAL_TEMPERATURE_RATIO * schedule.final_kt
        snapshot = create_initial_snapshot(generator, target, schedule, kt=initial_kt)
        yield snapshot
        history = [snapshot]
    return (yield from iterate_rounds(history, target, schedule, forward_term))
