"""Transport in a dilute Lennard-Jones gas: Chapman-Enskog theory, with Neufeld's fits of the collision integrals.

ε is given as ε/k in K, σ in nm, temperature in K, pressure in bar and molar mass in g/mol.
"""

import numpy as np
from scipy.constants import Avogadro, Boltzmann

from engine.core.types import Array

GRAMS_PER_KG = 1000
PASCALS_PER_BAR = 1e5
# From SI units to µPa s and to cm²/s. Each includes the factor 1e18, since σ² is in nm².
VISCOSITY_UNIT_FACTOR = 1e24
DIFFUSION_UNIT_FACTOR = 1e22

KRYPTON_MOLAR_MASS = 83.798
KRYPTON_EPSILON_K = 178.9
KRYPTON_SIGMA_NM = 0.3655
EPSILON_STD_K = 8
SIGMA_STD_NM = 0.003
SIGMA_NOISE_LOADINGS = (0.8, 0.6)
"""On the noise of ε and on independent noise. They are subtracted, so ε and σ have a correlation of −0.8."""
MIN_TEMPERATURE_RANGE_K = (130, 500)
TEMPERATURE_SPAN_RANGE_K = (300, 900)
VISCOSITY_NOISE_STD = 0.08
"""In µPa s."""


def compute_viscosity(epsilon: Array, sigma: Array, temperature: Array, molar_mass: float) -> Array:
    """In µPa s, from the collision integral Ω(2,2)."""
    reduced_temperature = temperature / epsilon
    # Exponentiation is costly, so it precedes broadcasting.
    omega_22 = 1.16145 * temperature**-0.14874 * epsilon**0.14874
    omega_22 += 0.52487 * np.exp(-0.77320 * reduced_temperature) + 2.16178 * np.exp(-2.43787 * reduced_temperature)
    prefactor = 5 / 16 * np.sqrt(molar_mass / GRAMS_PER_KG / Avogadro * Boltzmann * temperature / np.pi)
    return VISCOSITY_UNIT_FACTOR * prefactor / (sigma**2 * omega_22)


def compute_self_diffusion(
    epsilon: Array, sigma: Array, temperature: Array, pressure: Array, molar_mass: float
) -> Array:
    """In cm²/s, from the collision integral Ω(1,1)."""
    reduced_temperature = temperature / epsilon
    omega_11 = 1.06036 * temperature**-0.15610 * epsilon**0.15610 + 0.19300 * np.exp(-0.47635 * reduced_temperature)
    omega_11 += 1.03587 * np.exp(-1.52996 * reduced_temperature) + 1.76474 * np.exp(-3.89411 * reduced_temperature)
    prefactor = 3 / 8 * np.sqrt((Boltzmann * temperature) ** 3 * GRAMS_PER_KG * Avogadro / molar_mass / np.pi)
    return DIFFUSION_UNIT_FACTOR * (prefactor / (PASCALS_PER_BAR * pressure)) / (sigma**2 * omega_11)


def compute_lennard_jones_energy(epsilon: Array, sigma: Array, distance: Array) -> Array:
    """U/k, in K."""
    return 4 * epsilon * ((sigma / distance) ** 12 - (sigma / distance) ** 6)


def generate_krypton_table(
    temperature_count: int, rng: np.random.Generator, group_count: int = 6, between_group_scale: float = 1.0
) -> dict[str, Array]:
    """Synthetic viscosities. Each group has its own ε, σ and temperature range.

    `between_group_scale` multiplies the standard deviations of ε and σ. At 0, all groups have the same parameters.
    """
    epsilon_noise, independent_noise = between_group_scale * rng.standard_normal((2, group_count, 1))
    shared_loading, independent_loading = SIGMA_NOISE_LOADINGS
    epsilon = KRYPTON_EPSILON_K + EPSILON_STD_K * epsilon_noise
    sigma = KRYPTON_SIGMA_NM - SIGMA_STD_NM * (shared_loading * epsilon_noise + independent_loading * independent_noise)

    min_temperatures = rng.uniform(*MIN_TEMPERATURE_RANGE_K, size=group_count)
    max_temperatures = min_temperatures + rng.uniform(*TEMPERATURE_SPAN_RANGE_K, size=group_count)
    temperatures = np.linspace(min_temperatures, max_temperatures, temperature_count, axis=1).round()
    viscosities = compute_viscosity(epsilon, sigma, temperatures, KRYPTON_MOLAR_MASS)
    viscosities += VISCOSITY_NOISE_STD * rng.standard_normal(temperatures.shape)
    return {
        "group": np.repeat([f"synthetic {index + 1}" for index in range(group_count)], temperature_count),
        "temperature (K)": temperatures.ravel(),
        "viscosity (uPa s)": viscosities.ravel().round(3),
    }
