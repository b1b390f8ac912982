"""The 3D panel of a liquid: one sample of beads or of backmapped molecules, with the selected shell."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from engine.core.constants import ANGSTROM_PER_NM
from engine.core.types import Array
from engine.forcefields.configurations import wrap_positions
from engine.models.liquid.estimator import LiquidEstimator
from explorer.components.gestures import GestureDispatcher
from explorer.components.molecule_viewer import (
    LayerStyle,
    RepresentationOptions,
    ViewerLayer,
    create_molecule_viewer,
    create_point_topology,
)
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.card import Card
from explorer.views.liquid.state import ShellSelection
from explorer.views.widgets import create_toggle

BEAD_RADIUS_PER_SPACING = 0.22
UNSELECTED_RADIUS_FACTOR = 0.45
POINTS_PER_EDGE = 41
UNIT_CUBE_EDGE_POINTS = np.array(
    [
        np.roll([fraction, *other_coordinates], axis)
        for axis in range(3)
        for other_coordinates in product((0, 1), repeat=2)
        for fraction in np.linspace(0, 1, POINTS_PER_EDGE)
    ]
)


@dataclass(frozen=True, eq=False, kw_only=True)
class BoxFrame:
    """The arguments of `MoleculeViewer.show_frame`."""

    positions: dict[str, Array]
    options: dict[str, RepresentationOptions]
    readout: list[tuple[str, str]]


def create_box_card(selection: ShellSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    viewer = create_molecule_viewer(is_ngl_loaded=session.is_ngl_loaded)

    def load_layers() -> None:
        viewer.set_layers(_create_layers(selection.estimator))

    def redraw() -> None:
        frame = _create_frame(selection)
        viewer.show_frame(frame.positions, readout=frame.readout, options=frame.options)

    session.subscribe(load_layers, Session.untrained_run, requires=Requirement.DATA)
    session.subscribe(redraw, Session.run, ShellSelection.distance, ShellSelection.is_showing_molecules)
    toggle = create_toggle(selection, "Whole molecules", ShellSelection.is_showing_molecules)
    return Card(
        "Simulation box",
        "One sample of the model, with one bead per molecule. The selected shell around the central bead is orange.",
        viewer,
        layout.create_toolbar(toggle, margin=(0, 6)),
    )


def _create_layers(estimator: LiquidEstimator) -> dict[str, ViewerLayer]:
    bead_positions = estimator.mapping.centers[0, : estimator.sampled_bead_count]
    atom_indices = np.sort(estimator.mapping.atom_indices[: estimator.sampled_bead_count], axis=None)
    frames = estimator.dataset.frames
    return {
        "box": _create_point_layer(UNIT_CUBE_EDGE_POINTS @ estimator.sampling_box, LayerStyle.BOX),
        "beads": _create_point_layer(bead_positions, LayerStyle.BEADS),
        "selected": _create_point_layer(bead_positions, LayerStyle.SELECTED_BEADS),
        "center": _create_point_layer(bead_positions[:1], LayerStyle.CENTER_BEAD),
        "shell": _create_point_layer(bead_positions[:1], LayerStyle.SHELL),
        "atoms": ViewerLayer(
            frames.topology.subset(atom_indices), frames.xyz[0, atom_indices], LayerStyle.BALL_AND_STICK
        ),
    }


def _create_point_layer(positions: Array, style: LayerStyle) -> ViewerLayer:
    return ViewerLayer(create_point_topology(len(positions)), positions, style)


def _create_frame(selection: ShellSelection) -> BoxFrame:
    """The sample is translated so that its first bead is at the center of the box."""
    estimator = selection.estimator
    snapshot = selection.snapshot
    box = estimator.sampling_box
    box_center = box.sum(axis=0) / 2
    bead_positions = wrap_positions(snapshot.bead_positions - snapshot.bead_positions[0] + box_center, box)
    bead_radius = ANGSTROM_PER_NM * BEAD_RADIUS_PER_SPACING * estimator.mapping.mean_spacing

    positions = {"box": UNIT_CUBE_EDGE_POINTS @ box}
    if selection.is_showing_molecules:
        positions["atoms"] = estimator.backmapper.reconstruct_atoms(bead_positions, box, np.random.default_rng(0))
    else:
        positions["beads"] = bead_positions
    readout = [
        ("three-body strength", f"{snapshot.parameters.three_body_strength:z.2f}"),
        ("map width, bounded only above", f"{snapshot.map_width:.4f} nm"),
    ]
    if selection.distance is None:
        return BoxFrame(positions=positions, options={"beads": {"radiusSize": bead_radius}}, readout=readout)

    distances = np.linalg.norm(bead_positions - box_center, axis=1)
    shell_indices = np.flatnonzero(np.abs(distances - selection.distance) < selection.shell_width / 2)
    positions |= {"center": box_center, "shell": box_center}
    options: dict[str, RepresentationOptions] = {
        "beads": {"radiusSize": UNSELECTED_RADIUS_FACTOR * bead_radius},
        "center": {"radiusSize": bead_radius},
        "shell": {"radiusSize": ANGSTROM_PER_NM * selection.distance},
    }
    if len(shell_indices):
        positions["selected"] = bead_positions
        options["selected"] = {"radiusSize": bead_radius, "sele": "@" + ",".join(map(str, shell_indices))}
    readout.append((f"at {selection.distance:.2f} nm", f"{len(shell_indices)} beads"))
    return BoxFrame(positions=positions, options=options, readout=readout)
