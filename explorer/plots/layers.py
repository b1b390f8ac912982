"""Empty HoloViews elements, as the layers of a `LivePlot`. `style` has HoloViews' options for the Bokeh backend."""

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np

from explorer.components.theme import ColorScale


def create_image_layer(scale: ColorScale) -> hv.Element:
    return hv.Image(np.zeros((2, 2))).opts(
        backend="bokeh", cmap=list(scale.palette), clim=scale.limits, clipping_colors={"NaN": "transparent"}
    )


def create_scatter_layer(**style: object) -> hv.Element:
    return hv.Points([]).opts(backend="bokeh", **style)


def create_line_layer(**style: object) -> hv.Element:
    return hv.Curve([]).opts(backend="bokeh", **style)


def create_multiline_layer(**style: object) -> hv.Element:
    return hv.Path([]).opts(backend="bokeh", **style)


def create_area_layer(**style: object) -> hv.Element:
    return hv.Area([], vdims=["lower", "upper"]).opts(backend="bokeh", line_alpha=0, **style)


def create_bar_layer(**style: object) -> hv.Element:
    return hv.Rectangles([]).opts(backend="bokeh", line_alpha=0, **style)
