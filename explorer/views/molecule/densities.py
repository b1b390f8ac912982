"""What the histograms and the Ramachandran plots share: their bins, their densities and their dihedral axes."""

from bokeh.models import AdaptiveTicker

from engine.core.types import Array
from engine.observables.histograms import Histogram
from explorer.session.selection import Selection

DIHEDRAL_LIMITS = (-180.0, 180.0)
NO_DIHEDRALS_MESSAGE = "This molecule has no φ and ψ"


def create_degree_ticker() -> AdaptiveTicker:
    return AdaptiveTicker(base=10, mantissas=[1, 3, 4.5, 9], desired_num_ticks=4)


def create_histogram(selection: Selection, observable: str) -> Histogram | None:
    """For the selected residue. None if the molecule lacks the observable."""
    if observable not in selection.run.observables:
        return None
    return selection.measured_dataset.create_histogram(observable, residue=selection.get_residue(observable))


def compute_reference_density(selection: Selection, histogram: Histogram) -> Array | None:
    values = selection.reference_values
    return None if values is None else histogram.compute_density(values)


def compute_predicted_density(selection: Selection, histogram: Histogram) -> Array | None:
    """The final estimate once it has arrived, or else the displayed step's preview, if it has one."""
    session = selection.session
    if session.is_at_end and histogram.name in session.predictions:
        return session.predictions[histogram.name].estimate
    values = selection.preview_values
    return None if values is None else histogram.compute_density(values)
