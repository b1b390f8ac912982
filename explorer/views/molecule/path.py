"""The free-energy profile along the user's path, with the controls of its animation."""

import numpy as np
import panel as pn

from engine.core.errors import InputError
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_line_layer, create_scatter_layer
from explorer.plots.live import LivePlot
from explorer.session.latent_path import LatentPath
from explorer.session.selection import Selection
from explorer.views import layout
from explorer.views.card import Card
from explorer.views.downloads import download_structures
from explorer.views.widgets import create_button, create_toggle

NO_PATH_MESSAGE = "Click two or more points in a latent plot"
DECODING_MESSAGE = "Decoding the path…"


def create_path_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    path = selection.path
    layers = {
        "line": create_line_layer(color=theme.PREDICTION_COLOR),
        "current": create_scatter_layer(color=theme.REFERENCE_COLOR, size=9),
    }
    plot = LivePlot("path", layers, x_label="fraction of the path", y_label="F (kT)", x_limits=(0, 1))

    def redraw() -> None:
        plot.set_message(NO_PATH_MESSAGE if path.points is None else DECODING_MESSAGE if path.is_decoding else "")
        if path.points is None:
            plot.clear_layers(*layers)
            return
        fractions = np.linspace(0, 1, len(path.points))
        free_energies = selection.latent_space.compute_relative_free_energy(path.points)
        plot.set_points("line", fractions, free_energies)
        plot.set_points("current", fractions[[path.point_index]], free_energies[[path.point_index]])

    def download_path() -> None:
        if path.points is None:
            raise InputError(f"There is no path yet. {NO_PATH_MESSAGE}.")
        position_count = len(path.points) * selection.topology.n_atoms
        download_structures(session, "path.pdb", path.create_film_decoder(), position_count=position_count)

    session.subscribe(redraw, LatentPath.points, LatentPath.point_index, LatentPath.is_decoding)
    gestures.add_pick_handler(plot.figure, lambda x, y: path.seek_fraction(x))
    controls = layout.create_toolbar(
        create_toggle(path, "Play", LatentPath.is_playing),
        create_toggle(path, "Minimize F", LatentPath.is_minimum_free_energy),
        pn.HSpacer(),
        create_button(session, "Clear", path.clear_waypoints),
        create_button(session, "Save path", download_path),
        margin=(0, 6),
    )
    return Card("Path", "The free-energy profile. Drag here to move along the path.", plot, controls)
