"""The view of the Ising ring."""
