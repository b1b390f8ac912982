"""Writers of input files as other programs write them, independent of Grainscope's own."""

import re

import mdtraj as md
import numpy as np

from engine.geometry.bond_graph import get_bond_pairs
from tests.support.molecules import compute_distance_matrices

NON_PERIODIC_BOUNDS = "ss ss ss" + "\n0 1" * 3
SKEWED_BOX = np.array([[2.4, 0, 0], [1.3, 2.2, 0], [-0.9, 0.8, 2.1]])


def list_atoms(frames):
    """(residue number, residue name, atom name) of each atom."""
    return [(atom.residue.resSeq, atom.residue.name, atom.name) for atom in frames.topology.atoms]


def list_symbols(frames):
    return [atom.element.symbol for atom in frames.topology.atoms]


def list_masses(frames):
    return np.array([atom.element.mass for atom in frames.topology.atoms])


def write_gro(path, atoms, positions, edge=0.0):
    with path.open("w") as file:
        for frame_positions in positions:
            file.write(f"test\n{len(atoms)}\n")
            for serial, ((number, residue, name), (x, y, z)) in enumerate(zip(atoms, frame_positions, strict=True), 1):
                file.write(f"{number:5d}{residue:<5}{name:>5}{serial:5d}{x:8.3f}{y:8.3f}{z:8.3f}\n")
            file.write(f"{edge:10.5f}" * 3 + "\n")
    return path


def write_pdb(path, atoms, positions):
    """As VMD and CHARMM do: names from column 13, no element column, and END after each frame."""
    with path.open("w") as file:
        for frame_positions in 10 * positions:
            for serial, ((number, residue, name), (x, y, z)) in enumerate(zip(atoms, frame_positions, strict=True), 1):
                label = f"{number:>4} " if str(number).isdigit() else f"{number:>5}"
                file.write(f"ATOM  {serial:5d} {name:<4} {residue:<4} {label}   {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00\n")
            file.write("END\n")
    return path


def write_psf(path, atoms, masses, bonds):
    atom_lines = "".join(
        f"{serial:8d} A    {number:<4} {residue:<4} {name:<4} X    {0:10.6f} {mass:13.4f} {0:11d}\n"
        for serial, ((number, residue, name), mass) in enumerate(zip(atoms, masses, strict=True), 1)
    )
    bond_lines = "".join(f"{first + 1:8d}{second + 1:8d}\n" for first, second in bonds)
    sections = f"{len(atoms):8d} !NATOM\n{atom_lines}\n{len(bonds):8d} !NBOND: bonds\n{bond_lines}\n"
    path.write_text(f"PSF\n\n       1 !NTITLE\n REMARKS\n\n{sections}")
    return path


def write_lammps_data(path, frames, masses, style="full"):
    type_masses, types = np.unique(np.round(masses, 4), return_inverse=True)
    bonds = get_bond_pairs(frames.topology)
    prefix = {"full": "{} 1 {} 0.0", "molecular": "{} 1 {}", "charge": "{} {} 0.0", "atomic": "{} {}"}[style]
    bonds = bonds if style in ("full", "molecular") else bonds[:0]
    lines = ["test", "", f"{frames.n_atoms} atoms", f"{len(bonds)} bonds", f"{len(type_masses)} atom types", ""]
    lines += [*(f"0 30 {axis}lo {axis}hi" for axis in "xyz"), "", "Masses", ""]
    lines += [*(f"{number} {mass}" for number, mass in enumerate(type_masses, 1)), "", "Atoms", ""]
    for index in reversed(range(frames.n_atoms)):
        lines.append(f"{prefix.format(index + 1, types[index] + 1)} {' '.join(map(str, 10 * frames.xyz[0, index]))}")
    if len(bonds):
        lines += ["", "Bonds", "", *(f"{number} 1 {a + 1} {b + 1}" for number, (a, b) in enumerate(bonds, 1))]
    path.write_text("\n".join(lines) + "\n")
    return path


def write_dump(path, positions, bounds, types=None, units=None, first_step=0):
    """`bounds` are the keywords and lines after ITEM: BOX BOUNDS, and `positions` is in the unit of the file."""
    types = [1] * positions.shape[1] if types is None else types
    with path.open("w") as file:
        file.write(f"ITEM: UNITS\n{units}\n" if units else "")
        for step, frame_positions in enumerate(positions, first_step):
            file.write(f"ITEM: TIME\n{0.5 * step}\n" if units else "")
            file.write(f"ITEM: TIMESTEP\n{100 * step}\nITEM: NUMBER OF ATOMS\n{len(frame_positions)}\n")
            file.write(f"ITEM: BOX BOUNDS {bounds}\nITEM: ATOMS id type x y z\n")
            for index, (x, y, z) in enumerate(frame_positions):
                file.write(f"{index + 1} {types[index]} {x:.7e} {y:.7e} {z:.7e}\n")
    return path


def write_xyz(path, symbols, positions, comment="", row="{0} {1:.4f} {2:.4f} {3:.4f}\n"):
    with path.open("w") as file:
        for frame_positions in 10 * positions:
            file.write(f"{len(symbols)}\n{comment}\n")
            file.writelines(
                row.format(symbol, *position) for symbol, position in zip(symbols, frame_positions, strict=True)
            )
    return path


def write_colvar(path, times, **columns):
    rows = "".join(
        " ".join(f"{value:.6f}" for value in row) + "\n" for row in zip(times, *columns.values(), strict=True)
    )
    with path.open("a") as file:
        file.write(f"#! FIELDS time {' '.join(columns)}\n#! SET min_psi -pi\n{rows}")
    return path


def write_mdcrd(path, positions, cell_line):
    with path.open("w") as file:
        file.write("title 1.0\n")
        for values in 10 * positions.reshape(len(positions), -1):
            for start in range(0, len(values), 10):
                file.write("".join(f"{value:8.3f}" for value in values[start : start + 10]) + "\n")
            file.write(cell_line)
    return path


def write_prmtop(path, frames, beta):
    def format_section(flag, layout, field, values):
        count = int(re.match(r"\d+", layout).group())
        rows = ("".join(map(field.format, values[start : start + count])) for start in range(0, len(values), count))
        return f"%FLAG {flag}\n%FORMAT({layout})\n" + "".join(f"{row}\n" for row in rows)

    topology = frames.topology
    sections = [
        ("POINTERS", "10I8", "{:8d}", [topology.n_atoms, *[0] * 10, topology.n_residues, *[0] * 19]),
        ("ATOM_NAME", "20a4", "{:4}", [atom.name for atom in topology.atoms]),
        ("MASS", "5E16.8", "{:16.8E}", list_masses(frames)),
        ("RESIDUE_LABEL", "20a4", "{:4}", [residue.name for residue in topology.residues]),
        ("RESIDUE_POINTER", "10I8", "{:8d}", [residue.atom(0).index + 1 for residue in topology.residues]),
        ("BONDS_INC_HYDROGEN", "10I8", "{:8d}", np.pad(3 * get_bond_pairs(topology), ((0, 0), (0, 1))).ravel()),
        ("BONDS_WITHOUT_HYDROGEN", "10I8", "{:8d}", []),
        ("BOX_DIMENSIONS", "5E16.8", "{:16.8E}", [beta, 26, 26, 26]),
    ]
    path.write_text("%VERSION  VERSION_STAMP = V0001.000\n" + "".join(format_section(*section) for section in sections))
    return path


def save_with_times(path, frames, times):
    md.Trajectory(frames.xyz, frames.topology, np.asarray(times, dtype=float)).save(str(path))
    return path


def wrap_atoms(positions, box, seed=0):
    """At a random position in each frame, with every atom wrapped into the cell."""
    fractions = positions @ np.linalg.inv(box) + np.random.default_rng(seed).random((len(positions), 1, 3))
    return fractions % 1 @ box


def assert_same_geometry(dataset, frames, tolerance=2e-3):
    np.testing.assert_allclose(
        compute_distance_matrices(dataset.frames.xyz), compute_distance_matrices(frames.xyz), atol=tolerance
    )


def assert_same_molecule(dataset, frames, tolerance=2e-3):
    assert_same_geometry(dataset, frames, tolerance)
    assert list_symbols(dataset.frames) == list_symbols(frames)
    np.testing.assert_array_equal(get_bond_pairs(dataset.frames.topology), get_bond_pairs(frames.topology))
