from types import SimpleNamespace
from unittest.mock import Mock

import holoviews as hv
import holoviews.plotting.bokeh
import pytest
from bokeh.models import Line, Scatter

from explorer.compat.checks import CompatibilityError
from explorer.compat.holoviews import render_overlay


def test_renderers_follow_order_of_elements():
    rendered = render_overlay(hv.Overlay([hv.Curve([]), hv.Points([])]))
    assert [type(renderer.glyph) for renderer in rendered.renderers] == [Line, Scatter]
    assert rendered.renderers == list(rendered.figure.renderers)


@pytest.mark.parametrize(
    ("plot", "name"),
    [
        (SimpleNamespace(subplots={}), "document"),
        (SimpleNamespace(document=None), "subplots"),
        (SimpleNamespace(document=None, subplots={"layer": SimpleNamespace(handles={})}), "glyph_renderer"),
    ],
)
def test_missing_target_raises(monkeypatch, plot, name):
    monkeypatch.setattr(hv, "renderer", lambda backend: Mock(get_plot=lambda overlay: plot))
    with pytest.raises(CompatibilityError, match=rf"holoviews \d.* has no .*{name}"):
        render_overlay(hv.Overlay([hv.Curve([])]))
