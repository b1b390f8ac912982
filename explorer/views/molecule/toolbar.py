"""The controls that change how a molecule's run is displayed."""

from collections.abc import Iterable
from functools import partial

import panel as pn
from panel.viewable import Viewable

from engine.core.errors import InputError
from explorer.components.label import Label
from explorer.session.frame_selection import FrameSelection
from explorer.session.selection import InteractionMode, Selection
from explorer.views import layout
from explorer.views.downloads import download_structures
from explorer.views.molecule.frame_scatter import format_color_legend_html
from explorer.views.molecule.latent_plane import format_variable_name
from explorer.views.widgets import bind_widget, create_button, create_select, update_widget

MODE_OPTIONS = {
    "Decode": InteractionMode.PICK,
    "Lasso": InteractionMode.LASSO,
    "Path": InteractionMode.PATH,
    "Pan": InteractionMode.PAN,
}
AXIS_SELECT_WIDTH_PX = 54


def create_molecule_tools(selection: Selection) -> list[Viewable]:
    mode_buttons = pn.widgets.RadioButtonGroup(options=MODE_OPTIONS, **layout.get_control_options())
    bind_widget(selection, mode_buttons, Selection.mode)
    return [
        mode_buttons,
        create_button(selection.session, "Save selected", partial(_download_selected_frames, selection)),
        _create_selected_count_label(selection),
        _create_axis_selects(selection),
        _create_residue_select(selection),
        *_create_color_controls(selection),
    ]


def _download_selected_frames(selection: Selection) -> None:
    indices = selection.frames.indices
    if len(indices) == 0:
        raise InputError("No frames are selected. Choose Lasso, and draw around some in any plot.")
    create_frames = partial(selection.dataset.frames.slice, indices)
    position_count = len(indices) * selection.topology.n_atoms
    download_structures(selection.session, "selected.pdb", create_frames, position_count=position_count)


def _create_selected_count_label(selection: Selection) -> Label:
    label = Label(align="center", margin=(0, 4))

    def redraw() -> None:
        frame_count = len(selection.frames.indices)
        label.text = f"{frame_count:,} selected" if frame_count else ""

    selection.session.subscribe(redraw, FrameSelection.indices)
    return label


def _create_axis_selects(selection: Selection) -> Viewable:
    """They are visible if there are more than two latent dimensions."""
    session = selection.session
    selects = [
        create_select(session, "Across", selection.set_horizontal_axis, width=AXIS_SELECT_WIDTH_PX),
        create_select(session, "Up", selection.set_vertical_axis, width=AXIS_SELECT_WIDTH_PX),
    ]
    row = pn.Row(*[select.row for select in selects], align="center", margin=0, visible=False)

    def redraw() -> None:
        dimensions = selection.estimator.dimensions
        row.visible = dimensions > len(selects)
        options = {format_variable_name(axis): axis for axis in range(dimensions)}
        for select, axis in zip(selects, selection.axes, strict=False):
            update_widget(select.widget, options=options, value=axis)

    session.subscribe(redraw, Selection.data_changed, Selection.axis_pair)
    return row


def _create_residue_select(selection: Selection) -> Viewable:
    def set_residue(label: str) -> None:
        selection.residue = label or None

    def redraw() -> None:
        options = _list_options("all", selection.residue_labels)
        update_widget(select.widget, options=options, value=selection.residue or "")

    select = create_select(selection.session, "Residue", set_residue, width=90)
    selection.session.subscribe(redraw, Selection.data_changed)
    return select.row


def _create_color_controls(selection: Selection) -> list[Viewable]:
    frames = selection.frames

    def set_color_variable(variable: str) -> None:
        frames.color_variable = variable or None

    def redraw() -> None:
        options = _list_options("none", frames.color_variables)
        update_widget(select.widget, options=options, value=frames.color_variable or "")
        legend.object = f'<span class="color-scale">{format_color_legend_html(frames)}</span>'

    select = create_select(selection.session, "Colour", set_color_variable, width=116)
    legend = layout.create_html_pane("")
    selection.session.subscribe(redraw, Selection.data_changed, FrameSelection.color_variable)
    return [select.row, legend]


def _list_options(none_text: str, values: Iterable[str]) -> dict[str, str]:
    """The empty string stands for None."""
    return {none_text: ""} | {value: value for value in values}
