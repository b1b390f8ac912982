from dataclasses import replace

import numpy as np
import pytest

from engine.forcefields.parameters import BASIS_SIZES


@pytest.mark.parametrize("basis", BASIS_SIZES)
def test_basis_is_zero_inside_core_and_from_cutoff(water_form, basis):
    values = replace(water_form, basis=basis).compute_basis(np.array([0.1, 0.2, 0.6, 0.7]))
    assert values.shape == (4, BASIS_SIZES[basis])
    np.testing.assert_allclose(values, 0, atol=1e-12)


def test_core_is_six_kt_at_contact_and_zero_at_cutoff(water_form):
    np.testing.assert_allclose(water_form.compute_core(np.array([0.25, 0.6])), [6, 0])
