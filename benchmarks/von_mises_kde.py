"""A kernel density estimate of (φ, ψ) with a product of two von Mises kernels that share one concentration."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

# Kernel widths from about 80° to 1.8°.
CANDIDATE_CONCENTRATIONS = np.geomspace(0.5, 1_000, 34)
GRID_CENTERS_DEG = np.arange(-179.5, 180)


def select_concentration(angles: NDArray[np.floating]) -> float:
    """The candidate with the highest leave-one-out likelihood. `angles` is in radians, of shape (frames, 2)."""
    exponents = (np.cos(angles[:, None] - angles) - 1).sum(axis=-1, dtype=float)
    np.fill_diagonal(exponents, -np.inf)
    log_likelihoods = [
        special.logsumexp(concentration * exponents, axis=1).mean() - 2 * np.log(special.i0e(concentration))
        for concentration in CANDIDATE_CONCENTRATIONS
    ]
    return float(CANDIDATE_CONCENTRATIONS[np.argmax(log_likelihoods)])


def estimate_cell_probabilities(angles: NDArray[np.floating]) -> NDArray[np.floating]:
    """The probability of each 1° cell, with φ on the first axis and ψ on the second, at `GRID_CENTERS_DEG`."""
    log_kernels = select_concentration(angles) * np.cos(angles.T[..., None] - np.radians(GRID_CENTERS_DEG))
    phi_masses, psi_masses = special.softmax(log_kernels, axis=-1)
    return phi_masses.T @ psi_masses / len(angles)
