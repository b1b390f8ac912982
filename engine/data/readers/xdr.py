"""GROMACS XTC and TRR trajectories.

mdtraj decodes the coordinates. The frame headers are scanned here, because mdtraj has no way to list times without
decoding every frame, to skip a TRR record without positions, or to recognise an incomplete last frame.
"""

import os
import struct
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple

import mdtraj as md
import numpy as np

from engine.core.parallel import divide_rounding_up
from engine.core.paths import create_ascii_alias
from engine.core.types import Array
from engine.data.readers.base import POSITION_SIZE, FrameBlock, FrameReader, create_span_reader

# Magic number, atom count, step and time.
XTC_HEADER = struct.Struct(">3if")
# The payload size follows those, the box and the compression parameters.
XTC_COMPRESSED_HEADER = struct.Struct(">88xi")
XTC_PLAIN_POSITIONS_OFFSET = 56
XTC_MAGIC_NUMBER = 1995
XTC_MAX_UNCOMPRESSED_ATOM_COUNT = 9
# Magic number; then, after the version string, ten section sizes, the atom count and the step.
TRR_HEADER = struct.Struct(">i20x12i4x")
TRR_MAGIC_NUMBER = 1993
DOUBLE_VECTOR_SIZE = 2 * POSITION_SIZE
HEADER_READ_SIZE = 100
# XDR aligns every record to this many bytes.
WORD_SIZE = 4

type RecordHeader = tuple[int, int, int, float]
"""The record's size in bytes, its atom count (0 without positions), its step and its time.

A plain tuple, since a file can have tens of millions of records.
"""
type XdrFile = md.formats.XTCTrajectoryFile | md.formats.TRRTrajectoryFile


class RecordIndex(NamedTuple):
    """The complete records with positions."""

    word_offsets: Array
    steps: Array
    times: Array
    atom_count: int
    is_truncated: bool


def open_xtc(path: Path, resources: ExitStack) -> FrameReader:
    return _open_xdr(path, resources, md.formats.XTCTrajectoryFile, _parse_xtc_header)


def open_trr(path: Path, resources: ExitStack) -> FrameReader:
    return _open_xdr(path, resources, md.formats.TRRTrajectoryFile, _parse_trr_header)


def _open_xdr(
    path: Path, resources: ExitStack, file_class: type[XdrFile], parse_header: Callable[[bytes], RecordHeader]
) -> FrameReader:
    with path.open("rb") as file:
        records = _scan_records(file, parse_header)
    alias = resources.enter_context(create_ascii_alias(path))

    def read_blocks(indices: Array) -> Iterator[FrameBlock]:
        with file_class(alias) as file:

            def read_span(start: int, stop: int) -> FrameBlock:
                file.offsets = WORD_SIZE * records.word_offsets[start : start + 1].astype(np.int64)
                file.seek(0)
                positions, _, _, boxes, *_ = file.read(stop - start)
                return FrameBlock(positions, boxes)

            if file_class is md.formats.TRRTrajectoryFile:
                # A span could hold records without positions.
                yield from (read_span(index, index + 1) for index in indices.tolist())
            else:
                yield from create_span_reader(read_span, records.atom_count)(indices)

    # mdtraj writes the frame index in place of the step.
    steps = records.steps
    has_steps = len(steps) > 0 and (steps[0], steps[-1]) != (0, len(steps) - 1)
    return FrameReader(
        frame_count=len(records.word_offsets),
        read_blocks=read_blocks,
        times=records.times,
        steps=steps if has_steps else None,
        is_truncated=records.is_truncated,
    )


def _scan_records(file: BinaryIO, parse_header: Callable[[bytes], RecordHeader]) -> RecordIndex:
    file_size = os.fstat(file.fileno()).st_size
    offsets = array("I" if file_size < WORD_SIZE << 32 else "q")
    steps = array("I")
    times = array("f")
    offset = 0
    atom_count = 0
    while offset < file_size:
        file.seek(offset)
        header = file.read(HEADER_READ_SIZE)
        try:
            record_size, position_count, step, time = parse_header(header)
        except struct.error:
            break
        except ValueError:
            # After a crash, a file system may leave zeros in place of the data that it had not yet written.
            if any(header):
                raise
            break
        if offset + record_size > file_size:
            break
        if position_count:
            if atom_count not in (0, position_count):
                raise ValueError(f"frame {len(offsets) + 1:,} has {position_count:,} atoms instead of {atom_count:,}")
            atom_count = position_count
            offsets.append(offset // WORD_SIZE)
            steps.append(step & 0xFFFFFFFF)
            times.append(time)
        offset += record_size
    return RecordIndex(
        word_offsets=np.asarray(offsets),
        steps=np.asarray(steps),
        times=np.asarray(times),
        atom_count=atom_count,
        is_truncated=offset < file_size,
    )


def _parse_xtc_header(header: bytes) -> RecordHeader:
    magic_number, atom_count, step, time = XTC_HEADER.unpack_from(header)
    if magic_number != XTC_MAGIC_NUMBER or atom_count < 1:
        raise ValueError("a frame has no XTC header")
    if atom_count <= XTC_MAX_UNCOMPRESSED_ATOM_COUNT:
        return XTC_PLAIN_POSITIONS_OFFSET + POSITION_SIZE * atom_count, atom_count, step, time
    (payload_size,) = XTC_COMPRESSED_HEADER.unpack_from(header)
    if payload_size < 0:
        raise ValueError("a frame has a negative size")
    return XTC_COMPRESSED_HEADER.size + WORD_SIZE * divide_rounding_up(payload_size, WORD_SIZE), atom_count, step, time


def _parse_trr_header(header: bytes) -> RecordHeader:
    magic_number, *section_sizes, atom_count, step = TRR_HEADER.unpack_from(header)
    if magic_number != TRR_MAGIC_NUMBER or atom_count < 1 or min(section_sizes) < 0:
        raise ValueError("a frame has no TRR header")
    _, _, box_size, *_, position_size, velocity_size, force_size = section_sizes
    is_double = (
        max(position_size, velocity_size, force_size) == DOUBLE_VECTOR_SIZE * atom_count
        or box_size == 3 * DOUBLE_VECTOR_SIZE
    )
    time_and_lambda = struct.Struct(">2d" if is_double else ">2f")
    time, _ = time_and_lambda.unpack_from(header, TRR_HEADER.size)
    record_size = TRR_HEADER.size + time_and_lambda.size + sum(section_sizes)
    return record_size, atom_count if position_size else 0, step, time
