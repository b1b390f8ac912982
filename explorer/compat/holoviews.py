"""Converting a HoloViews overlay to Bokeh models that HoloViews no longer manages."""

from typing import NamedTuple

import holoviews as hv
from bokeh.models import GlyphRenderer, Plot

from explorer.compat.checks import CompatibilityError, require_attributes


class RenderedOverlay(NamedTuple):
    figure: Plot
    renderers: list[GlyphRenderer]
    """One for each element of the overlay, in order."""


def render_overlay(overlay: hv.Overlay) -> RenderedOverlay:
    plot = hv.renderer("bokeh").get_plot(overlay)
    require_attributes("holoviews", plot, "document", "subplots")
    # Otherwise the document would keep a reference to the plot for as long as the tab is open.
    plot.document = None
    renderers = []
    for subplot in plot.subplots.values():
        if "glyph_renderer" not in subplot.handles:
            raise CompatibilityError("holoviews", f"{type(subplot).__name__}.handles['glyph_renderer']")
        renderers.append(subplot.handles["glyph_renderer"])
    return RenderedOverlay(plot.state, renderers)
