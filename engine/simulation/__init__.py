"""Fine-scale physics: OpenMM simulations, energies and the example systems."""
