"""A capped chain of L-alanine, built from standard bond lengths and angles."""

from typing import NamedTuple

import mdtraj as md
import numpy as np

from engine.geometry.zmatrix import ZMatrix

# AMBER's atom order, so that the frames match topologies from other programs.
ATOM_NAMES = {
    "ACE": ["H1", "CH3", "H2", "H3", "C", "O"],
    "ALA": ["N", "H", "CA", "HA", "CB", "HB1", "HB2", "HB3", "C", "O"],
    "NME": ["N", "H", "C", "H1", "H2", "H3"],
}
ALPHA_CARBON_NAMES = {"ACE": "CH3", "ALA": "CA", "NME": "C"}
CAP_HYDROGEN_NAMES = ("H1", "H2", "H3")
BETA_HYDROGEN_NAMES = ("HB1", "HB2", "HB3")
NO_ATOM = -1


class ZMatrixRow(NamedTuple):
    atoms: tuple[int, int, int, int]
    """The atom, followed by the reference atoms of its bond, its angle and its dihedral."""
    bond_nm: float = 0.0
    angle_deg: float = 0.0
    dihedral_deg: float = 0.0


def build_capped_alanine(residue_count: int = 1, phi: float = -140.0, psi: float = 150.0) -> md.Trajectory:
    """ACE-(ALA)ₙ-NME with the given backbone dihedrals, in degrees. One residue gives alanine dipeptide."""
    topology = md.Topology()
    chain = topology.add_chain()
    for residue_number, residue_name in enumerate(["ACE", *["ALA"] * residue_count, "NME"], start=1):
        residue = topology.add_residue(residue_name, chain, resSeq=residue_number)
        for atom_name in ATOM_NAMES[residue_name]:
            topology.add_atom(atom_name, md.element.get_by_symbol(atom_name[0]), residue)

    rows = _list_zmatrix_rows(topology, phi, psi)
    zmatrix = ZMatrix(np.array([row.atoms for row in rows]))
    for atom_index, parent_index in zmatrix.bond_atoms:
        topology.add_bond(topology.atom(parent_index), topology.atom(atom_index))
    # The first row has no bond, the first two have no angle, and the first three have no dihedral.
    internal_coordinates = np.concatenate(
        [
            [row.bond_nm for row in rows[1:]],
            np.radians([row.angle_deg for row in rows[2:]]),
            np.radians([row.dihedral_deg for row in rows[3:]]),
        ]
    )
    return md.Trajectory(zmatrix.build_positions(internal_coordinates[None]), topology)


def _list_zmatrix_rows(topology: md.Topology, phi: float, psi: float) -> list[ZMatrixRow]:
    rows: list[ZMatrixRow] = []
    previous: dict[str, int] = {}
    for residue in topology.residues:
        current = {atom.name: atom.index for atom in residue.atoms}
        current["CA"] = current[ALPHA_CARBON_NAMES[residue.name]]
        if residue.name == "ACE":
            rows += _list_acetyl_rows(current)
        elif residue.name == "ALA":
            rows += _list_amide_rows(current, previous)
            rows += _list_alanine_rows(current, previous, phi, psi)
        else:
            rows += _list_amide_rows(current, previous)
            rows += _list_methyl_rows(current, CAP_HYDROGEN_NAMES, (current["CA"], current["N"], previous["C"]))
        previous = current
    return rows


def _list_acetyl_rows(current: dict[str, int]) -> list[ZMatrixRow]:
    """`current` maps the residue's atom names to atom indices, as `previous` does below for the preceding residue."""
    return [
        ZMatrixRow((current["CA"], NO_ATOM, NO_ATOM, NO_ATOM)),
        ZMatrixRow((current["C"], current["CA"], NO_ATOM, NO_ATOM), 0.152),
        ZMatrixRow((current["O"], current["C"], current["CA"], NO_ATOM), 0.123, 120.5),
        *_list_methyl_rows(current, CAP_HYDROGEN_NAMES, (current["CA"], current["C"], current["O"])),
    ]


def _list_amide_rows(current: dict[str, int], previous: dict[str, int]) -> list[ZMatrixRow]:
    """A planar trans peptide bond."""
    return [
        ZMatrixRow((current["N"], previous["C"], previous["CA"], previous["O"]), 0.1335, 116.6, 180),
        ZMatrixRow((current["CA"], current["N"], previous["C"], previous["CA"]), 0.145, 121.9, 180),
        ZMatrixRow((current["H"], current["N"], previous["C"], previous["CA"]), 0.101, 119.8, 0),
    ]


def _list_alanine_rows(current: dict[str, int], previous: dict[str, int], phi: float, psi: float) -> list[ZMatrixRow]:
    return [
        ZMatrixRow((current["C"], current["CA"], current["N"], previous["C"]), 0.152, 111.0, phi),
        ZMatrixRow((current["O"], current["C"], current["CA"], current["N"]), 0.123, 120.5, psi + 180),
        ZMatrixRow((current["CB"], current["CA"], current["N"], current["C"]), 0.153, 110.0, -122),
        ZMatrixRow((current["HA"], current["CA"], current["N"], current["C"]), 0.109, 109.0, 118),
        *_list_methyl_rows(current, BETA_HYDROGEN_NAMES, (current["CB"], current["CA"], current["N"])),
    ]


def _list_methyl_rows(
    current: dict[str, int], hydrogen_names: tuple[str, ...], reference_atoms: tuple[int, int, int]
) -> list[ZMatrixRow]:
    """Three staggered hydrogens on the first of `reference_atoms`."""
    return [
        ZMatrixRow((current[name], *reference_atoms), 0.109, 109.5, dihedral_deg)
        for name, dihedral_deg in zip(hydrogen_names, (60.0, 180.0, 300.0), strict=True)
    ]
