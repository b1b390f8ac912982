"""The default double well along x1, by quadrature."""

import numpy as np
from scipy import integrate

INTEGRATION_LIMIT = 9


def integrate_boltzmann_factor(low=-INTEGRATION_LIMIT, high=INTEGRATION_LIMIT, kt=1.0):
    integral, _ = integrate.quad(lambda x: np.exp(-(x**4 / 4 - 3 * x**2 + x) / kt), low, high)
    return integral


def compute_probability(low=-INTEGRATION_LIMIT, high=INTEGRATION_LIMIT, kt=1.0):
    return integrate_boltzmann_factor(low, high, kt) / integrate_boltzmann_factor(kt=kt)
