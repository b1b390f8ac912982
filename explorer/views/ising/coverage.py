"""The panel of a coverage experiment: how often the credible interval of the magnetization contains the exact value."""

from itertools import count

import numpy as np
import panel as pn

from engine.workflows.coverage import EXPERIMENT_FIELD, CoverageExperiment
from explorer.components import theme
from explorer.components.gestures import GestureDispatcher
from explorer.plots.layers import create_bar_layer, create_line_layer
from explorer.plots.live import LivePlot
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.card import Card
from explorer.views.ising.state import SpinSelection
from explorer.views.widgets import add_input_handler, create_button
from explorer.workers import jobs

TRIAL_COUNT = 40
TRIAL_LIMITS = (0, TRIAL_COUNT + 1)
MAGNETIZATION_LIMITS = (-0.05, 0.7)
BAR_WIDTH = 0.5


class CoveragePlot(LivePlot):
    def __init__(self) -> None:
        layers = {
            "covering": create_bar_layer(color=theme.PREDICTION_COLOR, alpha=0.7),
            "non-covering": create_bar_layer(color=theme.REFERENCE_COLOR),
            "exact": create_line_layer(color=theme.TEXT_COLOR, line_width=1.6, line_dash="dashed"),
        }
        super().__init__(
            "hits",
            layers,
            x_label="data set",
            y_label="magnetisation",
            x_limits=TRIAL_LIMITS,
            y_limits=MAGNETIZATION_LIMITS,
        )
        self.set_message("Press the button to start", is_at_top=True)

    def show_experiment(self, experiment: CoverageExperiment, *, level: float, posterior: str) -> None:
        intervals = experiment.compute_intervals(level, posterior)
        trial_count = len(experiment.runs)
        trial_numbers = np.arange(1.0, trial_count + 1)
        for layer, mask in (("covering", intervals.is_covering), ("non-covering", ~intervals.is_covering)):
            self.set_bars(
                layer, trial_numbers[mask], width=BAR_WIDTH, bottom=intervals.lower[mask], top=intervals.upper[mask]
            )
        self.set_points("exact", TRIAL_LIMITS, np.full(2, experiment.exact_magnetization))
        self.set_message(
            f"{intervals.covering_count} of {trial_count} intervals cover the exact value "
            f"({experiment.frame_count} configurations each)",
            is_at_top=True,
        )


def create_coverage_card(selection: SpinSelection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    plot = CoveragePlot()
    laplace_toggle = pn.widgets.Toggle(label="Laplace", **layout.get_control_options())
    seeds = count()
    latest_experiment: CoverageExperiment | None = None

    def redraw() -> None:
        if latest_experiment is not None:
            posterior = "laplace" if laplace_toggle.value else "bootstrap"
            plot.show_experiment(latest_experiment, level=session.level, posterior=posterior)

    def receive_experiment(experiment: CoverageExperiment) -> None:
        nonlocal latest_experiment
        latest_experiment = experiment
        redraw()

    def start_experiment() -> None:
        if session.untrained_run is not None:
            session.start_background_task(
                receive_experiment,
                jobs.run_coverage_trials,
                frame_count=selection.estimator.dataset.frame_count,
                trial_count=TRIAL_COUNT,
                seed=next(seeds),
            )

    session.subscribe(redraw, Session.level, requires=Requirement.NOTHING)
    add_input_handler(session, laplace_toggle, lambda is_pressed: redraw())
    start_button = create_button(session, f"Draw {TRIAL_COUNT} data sets", start_experiment, color="primary")
    return Card(
        "Coverage",
        f"Each bar is the credible interval from a new simulation of the built-in ring, at field {EXPERIMENT_FIELD}.",
        plot,
        layout.create_toolbar(start_button, laplace_toggle, margin=(0, 6)),
    )
