"""Model selection, and the recovery of known parameters."""

import numpy as np
import pytest

import engine
from engine.simulation.gas import generate_krypton_table
from tests.support.calibration import KRYPTON_OPTIONS


@pytest.fixture(scope="module")
def argon_run():
    return engine.calibrate(
        engine.example("argon"), property="diffusion", molar_mass=39.948, group=["set-up", "state"], particles=500
    )


def test_krypton_selects_hierarchical_model(krypton_run):
    assert krypton_run.info()["models"]["hierarchical"]["probability"] > 0.99


def test_averaged_model_has_no_probability(krypton_run):
    assert krypton_run.info()["models"]["averaged"]["probability"] is None


@pytest.mark.parametrize(
    ("name", "expected"), [("epsilon", 178.9), ("sigma", 0.3655), ("sigma_spread", 0.003), ("noise", 0.08)]
)
def test_krypton_recovers_hyperparameter(krypton_run, name, expected):
    summary = krypton_run.info()["models"]["hierarchical"]
    assert abs(summary[name] - expected) < 2.5 * summary[f"{name}_sd"] < expected * 1.5


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("between_group_scale", "expected_name"), [(0, "pooled"), (1, "hierarchical")])
def test_generating_model_is_selected(between_group_scale, expected_name, seed):
    rng = np.random.default_rng(seed)
    table = generate_krypton_table(8, rng, group_count=5, between_group_scale=between_group_scale)
    assert engine.calibrate(table, **KRYPTON_OPTIONS, particles=500).model.probabilities[expected_name] > 0.5


def test_each_grouping_adds_a_candidate(argon_run):
    assert list(argon_run.model.posteriors) == ["pooled", "averaged", "hierarchical", "hierarchical by state"]


def test_argon_selects_grouping_by_setup(argon_run):
    probabilities = argon_run.model.probabilities
    assert probabilities["hierarchical"] > probabilities["hierarchical by state"]


def test_argon_recovers_sigma(argon_run):
    assert argon_run.info()["models"]["hierarchical"]["sigma"] == pytest.approx(0.3405, rel=0.05)


def test_gas_samples_are_positive(krypton_run):
    samples = krypton_run.sample(1_000)
    assert samples.shape == (1_000, 2)
    assert (samples > 0).all()
