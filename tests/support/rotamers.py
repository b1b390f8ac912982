"""Synthetic molecules whose dihedrals have known distributions."""

import mdtraj as md
import numpy as np

from engine.geometry.zmatrix import ZMatrix
from tests.support.molecules import create_topology


def create_linear_molecule(symbols, dihedrals_deg, seed=0):
    """An unbranched molecule with the given (frames, atoms − 3) dihedrals, and thermal bonds and angles."""
    rng = np.random.default_rng(seed)
    frame_count, atom_count = len(dihedrals_deg), len(symbols)
    table = np.maximum(np.arange(atom_count)[:, None] - np.arange(4), -1)
    lengths = [0.097 if symbol == "H" else 0.15 for symbol in symbols[1:]]
    values = np.hstack(
        [
            rng.normal(lengths, 0.002, (frame_count, atom_count - 1)),
            rng.normal(np.radians(112), 0.04, (frame_count, atom_count - 2)),
            np.radians(dihedrals_deg),
        ]
    )
    topology = create_topology(symbols, [(atom, atom + 1) for atom in range(atom_count - 1)])
    return md.Trajectory(ZMatrix(table).build_positions(values), topology)


def measure_dihedrals(frames, quartets):
    """In degrees."""
    return np.degrees(md.compute_dihedrals(frames, quartets, periodic=False))
