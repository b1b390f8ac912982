"""Writing models for PLUMED, TorchScript, LAMMPS and OpenMM. Exporters take protocols, not runs."""
