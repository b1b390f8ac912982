"""Frames that are already in memory."""

import mdtraj as md

from engine.data.readers.base import FrameBlock, FrameReader, convert_cells_to_boxes, create_span_reader


def open_trajectory(trajectory: md.Trajectory) -> FrameReader:
    def read_span(start: int, stop: int) -> FrameBlock:
        boxes = None
        if trajectory.unitcell_lengths is not None:
            boxes = convert_cells_to_boxes(
                trajectory.unitcell_lengths[start:stop], trajectory.unitcell_angles[start:stop]
            )
        return FrameBlock(trajectory.xyz[start:stop], boxes)

    # Where its source has no times, mdtraj fills in the frame indices, as integers.
    times = trajectory.time if trajectory.time.dtype.kind == "f" else None
    return FrameReader(len(trajectory), create_span_reader(read_span, max(trajectory.n_atoms, 1)), times)
