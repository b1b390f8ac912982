import numpy as np

from engine.forcefields.parameters import ForceFieldParameters


def test_from_vector_names_each_part():
    parameters = ForceFieldParameters.from_vector(np.array([1.0, 2.0, 3.0, 0.5, 4.0]))
    assert parameters.pair_coefficients.tolist() == [1, 2, 3]
    assert parameters.three_body_strength == 0.5
    assert parameters.map_precision == 4


def test_vector_round_trip(rng):
    vector = rng.standard_normal(18)
    np.testing.assert_array_equal(ForceFieldParameters.from_vector(vector).to_vector(), vector)
