from itertools import combinations

import mdtraj as md
import numpy as np
import pytest

import engine
from engine import InputError
from tests.support.molecules import create_topology


def prepare_observables(frames, **options):
    return engine.train(frames, model="liquid", **options).result().estimator.observables


def test_observed_rdf_matches_mdtraj(water_run):
    mapping = water_run.model.mapping
    centers = md.Trajectory(mapping.centers, create_topology("C" * 100, []))
    centers.unitcell_vectors = np.tile(mapping.mean_box, (len(centers), 1, 1))
    _, expected = md.compute_rdf(centers, list(combinations(range(100), 2)), (0, 0.7), n_bins=70)
    np.testing.assert_allclose(water_run.bands("rdf", bins=(0, 0.7, 70)).observed, expected, atol=0.005)


def test_molecules_split_by_the_box_give_the_same_rdf(water):
    wrapped = water[:6]
    wrapped.xyz = wrapped.xyz % wrapped.unitcell_lengths[0, 0]
    actual = prepare_observables(wrapped).compute_frame_distributions("rdf", (0, 0.7, 14))
    expected = prepare_observables(water[:6]).compute_frame_distributions("rdf", (0, 0.7, 14))
    np.testing.assert_allclose(actual, expected, atol=0.02)


@pytest.mark.parametrize("observable", ["rdf", "adf"])
def test_observed_distribution_is_that_of_the_band(water_run, observable):
    observed = water_run.estimator.observables.compute_observed_distribution(observable)
    np.testing.assert_array_equal(observed, water_run.bands(observable).observed)


@pytest.mark.parametrize("bins", [(0, 0.8, 10), (-0.1, 0.5, 10)])
def test_rdf_bins_outside_half_the_box_raise_input_error(water, bins):
    with pytest.raises(InputError, match=r"between 0 and half the box, 0\.727"):
        prepare_observables(water[:6]).resolve_bins("rdf", bins)
