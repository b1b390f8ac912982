import numpy as np
import pytest

from engine import InputError
from engine.runs.spin_run import SpinRun
from tests.support.ising_runs import fit_sweep


def test_ising_model_gets_this_facade():
    assert type(fit_sweep()) is SpinRun


def test_single_configuration_gives_one_row():
    assert fit_sweep().encode(np.ones(64)).shape == (1, 32)
    assert fit_sweep().decode(np.ones(32)).shape == (1, 64)


def test_encode_uses_the_model_of_the_field():
    # Every block sum is 0, so the posterior of the coarse spins is their prior at that field.
    spins = np.tile([1, -1], (50, 32))
    assert fit_sweep().encode(spins, field=-2).mean() < -0.5 < 0.5 < fit_sweep().encode(spins, field=1).mean()


def test_seed_determines_the_decoded_spins():
    coarse_spins = np.ones((5, 32))
    fine_spins = fit_sweep().decode(coarse_spins, seed=1)
    np.testing.assert_array_equal(fit_sweep().decode(coarse_spins, seed=1), fine_spins)
    assert (fit_sweep().decode(coarse_spins, seed=2) != fine_spins).any()


@pytest.mark.parametrize(
    ("method", "spins", "message"),
    [
        ("encode", np.ones(32), r"`spins` must have the shape \(configurations, 64\)"),
        ("encode", np.zeros(64), r"`spins` must hold only \+1 and -1"),
        ("decode", np.ones(64), r"`coarse` must have the shape \(configurations, 32\)"),
    ],
)
def test_invalid_spins_raise_input_error(method, spins, message):
    with pytest.raises(InputError, match=message):
        getattr(fit_sweep(), method)(spins)
