import numpy as np
import pytest

from engine.models.ising.block_maps import apply_majority_rule, sample_majority_children


def test_majority_rule_breaks_ties_without_bias(rng):
    assert abs(apply_majority_rule(np.tile([1, -1], (4000, 4)), 2, rng).mean()) < 0.03


def test_majority_children_are_uniform_given_their_parent(rng):
    children = sample_majority_children(np.ones((20_000, 1), np.int8), 4, rng)
    assert children.sum(axis=1).min() == 0
    assert children.mean() == pytest.approx(3 / 8, abs=0.01)
