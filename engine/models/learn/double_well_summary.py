"""How well a model of the double well resolves its two wells."""

import numpy as np
from scipy import stats

from engine.core.types import Array, Summary
from engine.inference.weights import normalize_log_weights
from engine.models.learn.coordinate_model import PotentialModel
from engine.models.learn.energy_plane import X1_COLUMN
from engine.models.learn.importance_sample import ImportanceSample
from engine.uncertainty.reweighting import has_sufficient_ess

MIN_WELL_SAMPLE_COUNT = 10


def summarize_wells(model: PotentialModel, sample: ImportanceSample, kt: float) -> Summary:
    """The right well is x1 > 0. Its free energy is relative to the left one."""
    is_right = sample.features[:, X1_COLUMN] > 0
    wells = [sample.features[~is_right], sample.features[is_right]]
    populated_wells = [well for well in wells if len(well) >= MIN_WELL_SAMPLE_COUNT]
    log_weights = sample.compute_log_weights(kt)
    free_energy = None
    if has_sufficient_ess(log_weights) and len(populated_wells) == len(wells):
        weights = normalize_log_weights(log_weights).weights
        free_energy = float(np.log(weights[~is_right].sum() / weights[is_right].sum()))
    return {
        "share_of_samples_in_right_well": float(is_right.mean()),
        "free_energy_of_right_well_kt": free_energy,
        "rank_correlation_with_x1_in_each_well": [_compute_rank_correlation(model, well) for well in populated_wells],
    }


def _compute_rank_correlation(model: PotentialModel, positions: Array) -> float:
    """Spearman's, between the first latent variable and x1."""
    first_variable = model.encode_positions(positions)[:, 0]
    return float(stats.spearmanr(first_variable, positions[:, X1_COLUMN]).statistic)
