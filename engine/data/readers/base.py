"""The interface between format readers and the loader."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import mdtraj as md
import numpy as np

from engine.core.constants import ANGSTROM_PER_NM
from engine.core.types import Array

NM_PER_ANGSTROM = 1 / ANGSTROM_PER_NM
POSITION_SIZE = 12
"""The bytes of one atom's position in single precision."""
MAX_BLOCK_POSITION_COUNT = 200_000
# Decoding this many positions costs about as much as one seek.
MAX_SKIPPED_POSITION_COUNT = 500


@dataclass(frozen=True)
class ReaderOptions:
    """What a trajectory file may leave unstated."""

    no_pbc: bool = False
    length_unit: float | None = None
    """The length unit of a LAMMPS dump, in nm."""
    cell_angles: tuple[float, ...] | None = None
    """In degrees, for formats that store only the edge lengths of the cell."""


@dataclass(frozen=True, eq=False)
class FrameBlock:
    positions: Array
    """Shape (frames, atoms, 3), in nm."""
    boxes: Array | None = None
    """Shape (frames, 3, 3), with one lattice vector per row. A row of zeros marks a non-periodic direction."""


@dataclass(frozen=True, eq=False)
class FrameReader:
    frame_count: int
    """The number of complete frames."""
    read_blocks: Callable[[Array], Iterator[FrameBlock]]
    """Yields the frames at the given ascending indices."""
    times: Array | None = None
    """In ps, if the file records them."""
    steps: Array | None = None
    """Integrator step numbers, if the file records them."""
    is_truncated: bool = False
    """Whether an incomplete frame follows the complete ones."""
    has_assumed_angles: bool = False
    """Whether a cell with three equal edges and no stated angles was taken as a cube."""


@dataclass(frozen=True, eq=False)
class InputTopology:
    """A topology as its file states it. An atom whose element is not stated has `md.element.virtual`."""

    topology: md.Topology
    masses: Array | None = None
    """In Da, as simulated: they may be repartitioned or united-atom masses."""
    has_force_field_bonds: bool = False
    """False if the bonds come from residue templates, which depend on atom names."""
    has_residue_names: bool = True
    cell_angles: tuple[float, ...] | None = None


class ResidueKey(NamedTuple):
    chain_id: str | None
    name: str
    number: int


def create_span_reader(
    read_span: Callable[[int, int], FrameBlock], atom_count: int
) -> Callable[[Array], Iterator[FrameBlock]]:
    """Adapt `read_span(start, stop)` to `FrameReader.read_blocks`, with bounded memory."""

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        block_indices = indices // max(MAX_BLOCK_POSITION_COUNT // atom_count, 1)
        has_gap = np.diff(indices) - 1 > MAX_SKIPPED_POSITION_COUNT // atom_count
        for span in np.split(indices, np.flatnonzero(has_gap | (np.diff(block_indices) > 0)) + 1):
            block = read_span(int(span[0]), int(span[-1]) + 1)
            offsets = span - span[0]
            yield FrameBlock(block.positions[offsets], None if block.boxes is None else block.boxes[offsets])

    return read_blocks


def convert_cells_to_boxes(lengths: Array, angles: Array) -> Array:
    """Lattice vectors of shape (frames, 3, 3), from edge lengths and angles in degrees of shape (frames, 3)."""
    lengths = np.asarray(lengths, dtype=float)
    if np.all(angles == 90):
        return lengths[:, :, None] * np.eye(3)
    with np.errstate(invalid="ignore", divide="ignore"):
        vectors = md.utils.lengths_and_angles_to_box_vectors(*lengths.T, *np.asarray(angles, dtype=float).T)
    return np.nan_to_num(np.stack(vectors, axis=1))


def create_topology(atom_names: list[str], symbols: list[str], residue_keys: list[ResidueKey]) -> md.Topology:
    """A topology without bonds. Consecutive atoms with equal keys form a residue."""
    topology = md.Topology()
    previous_key: ResidueKey | None = None
    for name, symbol, key in zip(atom_names, symbols, residue_keys, strict=True):
        if previous_key is None or key.chain_id != previous_key.chain_id:
            chain = topology.add_chain(key.chain_id)
        if key != previous_key:
            residue = topology.add_residue(key.name, chain, key.number)
        topology.add_atom(name, get_element(symbol), residue)
        previous_key = key
    return topology


def get_element(symbol: str) -> md.element.Element:
    """The element with this symbol in any letter case, or `md.element.virtual` if there is none."""
    try:
        return md.element.get_by_symbol(symbol)
    except KeyError:
        return md.element.virtual
