"""Synthetic molecules and trajectories."""

import mdtraj as md
import numpy as np


def create_topology(symbols, bonds, residue_name="LIG"):
    """One residue, with an atom for each element symbol."""
    topology = md.Topology()
    residue = topology.add_residue(residue_name, topology.add_chain(), resSeq=1)
    atoms = [
        topology.add_atom(f"{symbol}{index}", md.element.get_by_symbol(symbol), residue)
        for index, symbol in enumerate(symbols)
    ]
    for first, second in bonds:
        topology.add_bond(atoms[first], atoms[second])
    return topology


def create_ethylbenzene(frame_count=40, seed=0, has_bonds=True):
    """The carbon atoms only: a rigid ring (atoms 0 to 5), and an ethyl group with a von Mises dihedral."""
    rng = np.random.default_rng(seed)
    ring_angles = np.arange(6) * np.pi / 3
    dihedrals = rng.vonmises(np.pi / 2, 4, frame_count)
    positions = np.zeros((frame_count, 8, 3))
    positions[:, :6] = 0.14 * np.column_stack([np.cos(ring_angles), np.sin(ring_angles), np.zeros(6)])
    positions[:, 6] = [0.29, 0, 0]
    positions[:, 7] = np.column_stack([np.full(frame_count, 0.345), 0.14 * np.cos(dihedrals), 0.14 * np.sin(dihedrals)])
    bonds = [(atom, (atom + 1) % 6) for atom in range(6)] + [(0, 6), (6, 7)]
    topology = create_topology("C" * 8, bonds if has_bonds else [])
    return md.Trajectory(positions + rng.normal(0, 0.002, positions.shape), topology)


def compute_distance_matrices(positions):
    """Shape (frames, atoms, atoms)."""
    return np.linalg.norm(positions[:, :, None] - positions[:, None], axis=-1)


def wrap_into_box(frames, edge=1.5, seed=0, angles=(90, 90, 90)):
    """Translate each frame at random, and wrap every atom into a periodic box."""
    wrapped = md.Trajectory(frames.xyz.copy(), frames.topology)
    wrapped.unitcell_lengths = np.full((len(frames), 3), edge)
    wrapped.unitcell_angles = np.tile(angles, (len(frames), 1)).astype(float)
    box = wrapped.unitcell_vectors[0]
    translated = frames.xyz + np.random.default_rng(seed).uniform(0, edge, (len(frames), 1, 3))
    wrapped.xyz = (translated @ np.linalg.inv(box) % 1) @ box
    return wrapped
