import numpy as np
import pytest

from engine import InputError
from engine.runs.liquid_run import LiquidRun
from tests.support.water_runs import fit_water


@pytest.fixture(scope="module")
def water_run():
    return fit_water(temperature=300)


def test_liquid_model_gets_this_facade(water_run):
    assert type(water_run) is LiquidRun


def test_energy_unit_follows_the_temperature(water_run):
    assert water_run.energy_unit == "kJ/mol"
    assert fit_water().energy_unit == "kT"


def test_sampled_beads_lie_in_the_mean_box(water_run):
    fractional_positions = water_run.sample_beads(3) @ np.linalg.inv(water_run.model.mapping.mean_box)
    assert fractional_positions.shape == (3, 100, 3)
    assert 0 <= fractional_positions.min() <= fractional_positions.max() <= 1


def test_energy_of_two_beads_is_their_pair_potential(water_run):
    energy = water_run.energy([[[0, 0, 0], [0.3, 0, 0]]])
    assert energy == pytest.approx(water_run.pair_potential([0.3]), rel=1e-4)


def test_pair_potential_is_zero_from_the_cutoff_on(water_run):
    cutoff = water_run.info()["cutoff_nm"]
    np.testing.assert_allclose(water_run.pair_potential([cutoff, 2 * cutoff]), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("beads", "message"), [(np.zeros((100, 3)), "must have the shape"), (np.full((1, 100, 3), np.nan), "finite")]
)
def test_invalid_beads_raise_input_error(water_run, beads, message):
    with pytest.raises(InputError, match=message):
        water_run.energy(beads)


@pytest.mark.parametrize(("options", "message"), [({"count": 0}, "`count`"), ({"count": 1, "seed": -1}, "`seed`")])
def test_invalid_sampling_arguments_raise_input_error(water_run, options, message):
    with pytest.raises(InputError, match=message):
        water_run.sample_beads(**options)
