"""Variants of structures, for tests of reading and topology perception."""

import mdtraj as md
import numpy as np

from engine.geometry.bond_graph import get_bond_pairs, get_heavy_atom_mask
from tests.support.input_files import list_masses, write_gro

TETRAHEDRON = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / np.sqrt(3)


def add_noise(structure, frame_count=12):
    return structure + np.random.default_rng(0).normal(0, 0.002, (frame_count, *np.shape(structure)))


def extend_bond(frames, anchor, atom, distance):
    """The position that lies `distance` beyond `atom`, on the line from `anchor`."""
    direction = frames.xyz[:, atom] - frames.xyz[:, anchor]
    return (frames.xyz[:, atom] + distance * direction / np.linalg.norm(direction, axis=1, keepdims=True))[:, None]


def create_dimer(frames, offset=0.7):
    centered = md.Trajectory(frames.xyz - frames.xyz.mean(axis=1, keepdims=True), frames.topology)
    return centered.stack(md.Trajectory(centered.xyz + np.array([offset, 0, 0]), frames.topology))


def repartition_masses(frames, hydrogen_mass):
    masses = list_masses(frames)
    is_heavy = get_heavy_atom_mask(frames.topology)
    for pair in get_bond_pairs(frames.topology):
        if not is_heavy[pair].all():
            masses[pair] += np.where(is_heavy[pair], -1, 1) * (hydrogen_mass - md.element.hydrogen.mass)
    return masses


def create_perchlorate_file(directory):
    """Its Cl–O bonds are as long as C–O bonds, so the element of CL is ambiguous."""
    atoms = [(1, "LIG", name) for name in ("CL", "O1", "O2", "O3", "O4")]
    return write_gro(directory / "perchlorate.gro", atoms, add_noise(np.vstack([np.zeros(3), 0.145 * TETRAHEDRON])))


def is_alpha_basin(frames):
    phi = np.degrees(md.compute_phi(frames)[1][:, 0])
    psi = np.degrees(md.compute_psi(frames)[1][:, 0])
    return (phi < 0) & (psi > -120) & (psi < 50)
