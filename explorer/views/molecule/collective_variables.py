"""The panels of learned collective variables: their distribution, and their relation to the observables."""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.types import Array
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_bar_layer, create_image_layer
from explorer.plots.live import LivePlot
from explorer.plots.tables import PlotTable
from explorer.session.selection import Selection
from explorer.views.base import CardFactories
from explorer.views.card import Card
from explorer.views.molecule.densities import NO_DIHEDRALS_MESSAGE
from explorer.views.molecule.frame_scatter import create_frame_layer
from explorer.views.molecule.latent_plane import (
    create_latent_plane,
    format_variable_name,
    show_prior_free_energy,
    tabulate_frames,
)

MAX_DIHEDRAL_COUNT = 6
BAR_THICKNESS = 0.38
# For the variable on each axis of the latent plane.
BAR_COLORS = {"horizontal": theme.PREDICTION_COLOR, "vertical": theme.ACCENT_COLOR}


class ObservableMap(NamedTuple):
    title: str
    help_text: str
    color_scale: theme.ColorScale


OBSERVABLE_MAPS = {
    "phi": ObservableMap("φ map", "φ of the decoded structure. Hatched: no data.", theme.ANGLE_SCALE),
    "psi": ObservableMap("ψ map", "ψ of the selected residue, or of the middle one.", theme.ANGLE_SCALE),
    "rg": ObservableMap("Rg map", "From the frames' minimum Rg to their maximum.", theme.SIZE_SCALE),
}


def create_cloud_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    layers = {"map": create_image_layer(theme.FREE_ENERGY_SCALE), "frames": create_frame_layer()}
    return Card(
        "Latent cloud",
        "Encoded frames over the free energy. Click to decode.",
        create_latent_plane("cloud", layers, partial(show_prior_free_energy, selection=selection), selection, gestures),
        color_scale=theme.FREE_ENERGY_SCALE,
        get_table=partial(tabulate_frames, selection),
    )


def create_observable_map_card(selection: Selection, gestures: GestureDispatcher, *, observable: str) -> Card:
    style = OBSERVABLE_MAPS[observable]

    def redraw(plot: LivePlot) -> None:
        values = selection.interpretation.measure_plane(selection.axes)[observable]
        plot.set_message("" if values.size else NO_DIHEDRALS_MESSAGE)
        if not values.size:
            plot.clear_layers("map", "extrapolated")
        elif observable == "rg":
            plot.set_image("map", values[:, :, 0], selection.latent_bounds)
            radii = selection.observed_values["rg"]
            plot.renderers["map"].glyph.color_mapper.update(low=float(radii.min()), high=float(radii.max()))
        else:
            plot.set_image("map", values[:, :, selection.primary_residue_index], selection.latent_bounds)

    layers = {"map": create_image_layer(style.color_scale), "extrapolated": create_image_layer(theme.HATCH_SCALE)}
    plot = create_latent_plane(f"{observable}-map", layers, redraw, selection, gestures)
    selection.session.subscribe(partial(redraw, plot), Selection.residue, call_now=False)
    return Card(style.title, style.help_text, plot, color_scale=style.color_scale)


def create_explained_variance_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    layers = {layer: create_bar_layer(color=color) for layer, color in BAR_COLORS.items()}
    plot = LivePlot("followed", layers, x_label="R²", y_label="", x_limits=(0, 1))

    def get_explained_variances() -> tuple[list[str], Array]:
        """The names of the dihedrals, and R² as (dihedrals, latent variables)."""
        variances = selection.interpretation.explained_variances
        return list(variances), np.reshape(list(variances.values()), (-1, selection.estimator.dimensions))

    def redraw() -> None:
        names, variances = get_explained_variances()
        plotted_variances = variances[:, selection.axes]
        # The first dihedral is at the top.
        indices = _select_dihedrals(plotted_variances)[::-1]
        plot.clear_layers(*layers)
        for bar_index, (layer, lengths) in enumerate(zip(layers, plotted_variances[indices].T, strict=False)):
            bottoms = np.arange(len(indices)) - bar_index * BAR_THICKNESS
            plot.set_columns(
                layer, left=np.zeros_like(lengths), right=lengths, bottom=bottoms, top=bottoms + BAR_THICKNESS
            )
        plot.set_tick_labels([names[index] for index in indices], "y")
        plot.set_message("" if indices else "This molecule has no dihedrals")

    def get_table() -> PlotTable:
        names, variances = get_explained_variances()
        columns = {f"R² of {format_variable_name(axis)}": values for axis, values in enumerate(variances.T)}
        return {"dihedral": names, **columns}

    selection.session.subscribe(redraw, Selection.latent_space, is_deferrable=True)
    return Card("What z follows", "R² by dihedral. Blue: horizontal z. Orange: vertical z.", plot, get_table=get_table)


def _select_dihedrals(variances: Array) -> list[int]:
    """Sorted row indices. The variables take their best rows alternately, so that a weak one is represented too."""
    ranked_indices = np.argsort(-variances, axis=0).ravel().tolist()
    return sorted(list(dict.fromkeys(ranked_indices))[:MAX_DIHEDRAL_COUNT])


PLANE_CARDS: CardFactories[Selection] = {
    "cloud": create_cloud_card,
    **{f"{name}-map": partial(create_observable_map_card, observable=name) for name in OBSERVABLE_MAPS},
}
COLLECTIVE_VARIABLE_CARDS: CardFactories[Selection] = {**PLANE_CARDS, "followed": create_explained_variance_card}
