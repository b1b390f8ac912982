"""Physical constants and unit conversions. The engine's units are nm, ps, kJ/mol and K."""

KJ_PER_MOL_K = 0.00831446261815324
"""The Boltzmann constant."""
KJ_PER_KCAL = 4.184
ANGSTROM_PER_NM = 10
