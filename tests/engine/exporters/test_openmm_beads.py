import pytest

from engine import InputError
from tests.support.water_runs import KT_AT_300_K, compute_openmm_energy, fit_water


def test_openmm_energies_match_the_model():
    run = fit_water(temperature=300)
    samples = run.sample_beads(3)
    energies = [compute_openmm_energy(run.openmm_system(), positions) for positions in samples]
    assert energies == pytest.approx(run.energy(samples), rel=2e-4)


def test_temperature_converts_a_potential_in_kt():
    run = fit_water()
    samples = run.sample_beads(1)
    energy = compute_openmm_energy(run.openmm_system(temperature=360), samples[0])
    assert energy == pytest.approx(360 / 300 * KT_AT_300_K * run.energy(samples).item(), rel=2e-4)


def test_missing_temperature_raises_input_error():
    with pytest.raises(InputError, match="Give the `temperature`"):
        fit_water().openmm_system()


def test_different_temperature_raises_input_error():
    with pytest.raises(InputError, match="holds only at the frames' 300 K"):
        fit_water(temperature=300).openmm_system(temperature=350)
