import pytest

from tests.support.ising_runs import fit_sweep


def test_samples_have_the_predicted_magnetization():
    expected = fit_sweep().bands("magnetisation", field=1).estimate.item()
    assert fit_sweep().sample(3000, field=1).mean() == pytest.approx(expected, abs=0.015)


def test_default_field_is_the_one_nearest_zero():
    model = fit_sweep().model
    assert model.select_field(None) is model.select_field(0)
