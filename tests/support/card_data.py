"""Building a view of a finished run without a browser, and reading what its cards show."""

from contextlib import closing, contextmanager

import numpy as np

from explorer.session.session import Session
from explorer.views.registry import find_view_type


@contextmanager
def open_finished_view(run):
    """Yield the view at the last step of `run`. An error in a widget's handler fails the test."""
    with closing(Session()) as session:
        session.show_finished_run(run)
        yield find_view_type(run.model_name)(session)
        assert not session.error


def get_layer_column(card, layer, column):
    """Of the card's first plot."""
    return np.asarray(card.plots[0].renderers[layer].data_source.data[column])


def get_plot_message(card):
    (label,) = [each for each in card.plots[0].figure.center if hasattr(each, "text")]
    return label.text


def record_refits(session, monkeypatch):
    """Return a list that receives the options of each refit, which is not started."""
    refit_options = []
    monkeypatch.setattr(session, "refit", refit_options.append)
    return refit_options
