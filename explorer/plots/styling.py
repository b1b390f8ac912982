"""The appearance and the tools that all plots have."""

from bokeh.models import BasicTicker, CustomJS, Label, Node, NoOverlap, Plot, WheelZoomTool

from explorer.compat.resources import read_bokeh_script
from explorer.components import theme

FONT = "system-ui, sans-serif"
RESET_SCRIPT = read_bokeh_script("bokeh_ranges") + "resetRanges(figure)"


def configure_tools(figure: Plot) -> None:
    """The wheel zooms, and a double click resets the axes. Drags are left to `GestureDispatcher`."""
    zoom_tool = WheelZoomTool(maintain_focus=False)
    figure.toolbar.update(tools=[zoom_tool], active_scroll=zoom_tool, active_drag=None)
    figure.js_on_event("doubletap", CustomJS(args={"figure": figure}, code=RESET_SCRIPT))


def apply_style(figure: Plot) -> None:
    figure.update(
        title=None,
        context_menu=None,
        # The patches to BokehJS select plots by this class.
        css_classes=["live-plot"],
        styles={"filter": "var(--grainscope-plot-filter, none)"},
        output_backend="canvas",
        min_border=4,
        min_border_right=14,
        min_width=0,
        min_height=0,
        outline_line_color=theme.BORDER_COLOR,
        background_fill_color=theme.SURFACE_COLOR,
        border_fill_color=theme.SURFACE_COLOR,
    )
    for axis in figure.axis:
        axis.formatter.power_limit_low = -5
        axis.update(
            axis_label_text_font=FONT,
            axis_label_text_font_size="11px",
            axis_label_text_font_style="normal",
            axis_label_text_color=theme.TEXT_COLOR,
            axis_label_standoff=2,
            axis_line_color=theme.DATA_COLOR,
            major_label_standoff=2,
            major_label_policy=NoOverlap(min_distance=3),
            ticker=BasicTicker(desired_num_ticks=4),
            major_label_text_font=FONT,
            major_label_text_font_size="10px",
            major_label_text_color=theme.MUTED_TEXT_COLOR,
            major_tick_line_color=theme.DATA_COLOR,
            minor_tick_line_color=None,
            major_tick_in=0,
            major_tick_out=3,
        )


def create_message_label() -> Label:
    """An empty label at the center of the plot's frame."""
    return Label(
        x=Node.frame.center,
        y=Node.frame.center,
        text_align="center",
        text_font=FONT,
        text_font_size="11px",
        text_color=theme.MUTED_TEXT_COLOR,
        background_fill_color=theme.SURFACE_COLOR,
    )
