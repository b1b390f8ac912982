"""Structures decoded in advance on a grid of the latent plane, with which the HTML export answers clicks."""

import base64

import numpy as np

from engine.core.types import Array
from engine.geometry.grid import create_grid_points
from explorer.session.decoded_structure import DecodedStructure
from explorer.session.selection import Selection
from explorer.views.molecule.structure import DECODED_LAYER, describe_structure

MIN_CELLS_PER_AXIS = 6
MAX_CELLS_PER_AXIS = 40
TARGET_POSITION_COUNT = 1_000_000
"""The number of structures × atoms, which determines the size of the file."""
PICOMETERS_PER_NM = 1000


def decode_structure_grid(selection: Selection) -> dict[str, object]:
    """Return the value of `grid` in page.js. Positions are 16-bit integers in pm, encoded as Base64."""
    plane_points = _create_plane_points(selection)
    latent_points = selection.latent_space.lift_from_plane(plane_points, selection.axes)
    is_kept = ~selection.latent_space.is_extrapolated(latent_points)
    # Far from the frames, the local decoder only repeats the nearest visited state, to which a click then snaps.
    if selection.has_local_decoder and is_kept.any():
        plane_points, latent_points = plane_points[is_kept], latent_points[is_kept]
    structures = [selection.decode_point(point) for point in latent_points]
    positions_pm = np.array([np.rint(PICOMETERS_PER_NM * each.positions) for each in structures], dtype="<i2")
    return {
        "layerName": DECODED_LAYER,
        "cells": [
            _describe_cell(selection, plane_point, structure)
            for plane_point, structure in zip(plane_points, structures, strict=True)
        ],
        "positions": base64.b64encode(positions_pm.tobytes()).decode(),
    }


def _create_plane_points(selection: Selection) -> Array:
    """Of shape (cells, 2). With one latent dimension, they all lie at the middle of the vertical axis."""
    bounds = selection.latent_bounds
    affordable_count = np.sqrt(TARGET_POSITION_COUNT / selection.topology.n_atoms)
    cells_per_axis = int(np.clip(affordable_count, MIN_CELLS_PER_AXIS, MAX_CELLS_PER_AXIS))
    if len(selection.axes) == 2:
        return create_grid_points(cells_per_axis, 2, bounds)
    cell_count = cells_per_axis**2
    return np.column_stack([create_grid_points(cell_count, 1, bounds), np.full(cell_count, np.mean(bounds))])


def _describe_cell(selection: Selection, plane_point: Array, structure: DecodedStructure) -> dict[str, object]:
    dihedrals = structure.dihedrals.astype(float).round(1)
    return {
        "point": plane_point.tolist(),
        "dihedrals": dihedrals.T.tolist(),
        "primaryDihedrals": dihedrals[selection.primary_residue_index].tolist() if len(dihedrals) else [0, 0],
        "annotations": describe_structure(structure, selection)._asdict(),
    }
