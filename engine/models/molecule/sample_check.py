"""Checking a model's samples against frames that it was not fitted to.

Some frames are held out, and the model is built from the others. Those training frames differ from the held-out ones
too, by their sampling error. Samples pass if they differ hardly more.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.core.types import Array, Summary
from engine.data.dataset import TrajectoryDataset
from engine.features.featurizer import Featurizer
from engine.inference.weights import compute_ess, resample_indices
from engine.observables.interactions import InteractionMeter, InteractionProfile

# The frames are cut into this many consecutive blocks, of which every fourth is held out.
BLOCK_COUNT = 20
HELD_OUT_PERIOD = 4
MIN_PART_ESS = 2
MAX_POSITION_COUNT = 60_000
STRUCTURE_COUNT_RANGE = (24, 400)
RELATIVE_TOLERANCE = 0.1
ABSOLUTE_TOLERANCE = 0.05
# For the mean number of hydrogen bonds, against that of the training frames.
RELATIVE_COUNT_TOLERANCE = 0.07
ABSOLUTE_COUNT_TOLERANCE = 0.2
# Added to the number of interactions per structure, so that a few rare ones cannot fail the check.
PSEUDOCOUNT = 1.0

type SubsetSampler = Callable[[Array, Array, np.random.Generator], Array]
"""Takes the indices of the training frames, and indices into those. It returns one sample for each of the latter."""


class Comparison(NamedTuple):
    """Errors against the held-out frames, from 0 if the distributions are equal to 1 if they are disjoint."""

    sample_error: float
    training_error: float
    is_passed: bool


@dataclass(frozen=True, kw_only=True)
class SampleCheck:
    held_out_frame_count: int
    comparisons: dict[str, Comparison]
    """For "hydrogen_bonds", "contacts" and "dihedrals"."""
    hydrogen_bond_counts: dict[str, float]
    """The mean per structure, for "samples", "training_frames" and "held_out_frames"."""

    @property
    def is_passed(self) -> bool:
        return all(comparison.is_passed for comparison in self.comparisons.values())

    def summarize(self) -> Summary:
        summary: Summary = {"passed": self.is_passed, "held_out_frames": self.held_out_frame_count}
        for name, comparison in self.comparisons.items():
            summary[name] = {
                "passed": comparison.is_passed,
                "sample_error": round(comparison.sample_error, 3),
                "training_error": round(comparison.training_error, 3),
            }
        summary["hydrogen_bonds_per_structure"] = {
            name: round(count, 2) for name, count in self.hydrogen_bond_counts.items()
        }
        return summary


def check_samples(
    dataset: TrajectoryDataset, featurizer: Featurizer, sample_from_subset: SubsetSampler, rng: np.random.Generator
) -> SampleCheck | None:
    """None if there are too few frames, or if those of either part have hardly any weight."""
    frame_count = dataset.frame_count
    block_indices = np.arange(frame_count) * BLOCK_COUNT // frame_count
    is_held_out = block_indices % HELD_OUT_PERIOD == HELD_OUT_PERIOD // 2
    training, held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
    min_weight = MIN_PART_ESS * frame_count / compute_ess(dataset.weights)
    if frame_count < BLOCK_COUNT or any(dataset.weights[part].sum() < min_weight for part in (training, held_out)):
        return None
    structure_count = int(np.clip(MAX_POSITION_COUNT // dataset.frames.n_atoms, *STRUCTURE_COUNT_RANGE))
    anchors, held_out_indices = (
        resample_indices(dataset.weights[part] / dataset.weights[part].sum(), structure_count, rng)
        for part in (training, held_out)
    )
    ensembles = {
        "samples": sample_from_subset(training, anchors, rng),
        "training_frames": dataset.frames.xyz[training[anchors]],
        "held_out_frames": dataset.frames.xyz[held_out[held_out_indices]],
    }
    meter = InteractionMeter(featurizer.topology, featurizer.restraints.is_bead_model)
    profiles = {
        name: meter.measure_profile(featurizer.canonicalize_hydrogens(each)) for name, each in ensembles.items()
    }
    sample_errors = _compute_errors(profiles["samples"], profiles["held_out_frames"])
    training_errors = _compute_errors(profiles["training_frames"], profiles["held_out_frames"])
    counts = {name: float(profile.hydrogen_bonds.sum()) for name, profile in profiles.items()}
    max_count_error = RELATIVE_COUNT_TOLERANCE * counts["training_frames"] + ABSOLUTE_COUNT_TOLERANCE
    comparisons = {}
    for name, error in sample_errors.items():
        is_passed = error <= (1 + RELATIVE_TOLERANCE) * training_errors[name] + ABSOLUTE_TOLERANCE
        if name == "hydrogen_bonds":
            is_passed &= abs(counts["samples"] - counts["training_frames"]) <= max_count_error
        comparisons[name] = Comparison(error, training_errors[name], is_passed)
    return SampleCheck(held_out_frame_count=len(held_out), comparisons=comparisons, hydrogen_bond_counts=counts)


def _compute_errors(profile: InteractionProfile, reference: InteractionProfile) -> dict[str, float]:
    total_variations = np.abs(profile.dihedrals - reference.dihedrals).sum(axis=1) / 2
    return {
        "hydrogen_bonds": _compute_dissimilarity(profile.hydrogen_bonds, reference.hydrogen_bonds),
        "contacts": _compute_dissimilarity(profile.contacts, reference.contacts),
        "dihedrals": float(total_variations.max(initial=0)),
    }


def _compute_dissimilarity(probabilities: sparse.csr_array, other_probabilities: sparse.csr_array) -> float:
    """That of Bray and Curtis: the fraction of all interactions that the two ensembles do not share."""
    total = probabilities.sum() + other_probabilities.sum() + PSEUDOCOUNT
    return float(abs(probabilities - other_probabilities).sum() / total)
