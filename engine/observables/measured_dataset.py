"""The observables of a dataset's own frames."""

from engine.core.errors import InputError, require_choice
from engine.core.types import Array, Bins
from engine.data.dataset import TrajectoryDataset
from engine.observables.axes import validate_bins
from engine.observables.evaluator import ObservableCatalog, ObservableEvaluator
from engine.observables.histograms import BasinHistogram, DensityHistogram, Histogram, ObservableValues


class MeasuredDataset:
    """Evaluates each observable on the frames once. Their values also determine the default bins."""

    def __init__(self, dataset: TrajectoryDataset, catalog: ObservableCatalog) -> None:
        self.dataset = dataset
        self.catalog = catalog
        self._values: dict[ObservableEvaluator, ObservableValues] = {}

    @property
    def built_in_values(self) -> ObservableValues:
        return self.get_values(self.catalog.built_in)

    def get_values(self, evaluator: ObservableEvaluator) -> ObservableValues:
        if evaluator not in self._values:
            self._values[evaluator] = evaluator.compute_values(self.dataset.frames.xyz)
        return self._values[evaluator]

    def create_histogram(self, name: str, bins: Bins | None = None, residue: str | None = None) -> Histogram:
        """Without `residue`, all residues are pooled."""
        self.catalog.require_observable(name)
        components = self.catalog.get_components(name)
        first_name, observable = next(iter(components.items()))
        column = None
        if residue is not None:
            if not observable.residue_labels:
                raise InputError(f"{name} belongs to the whole molecule, and takes no `residue`.")
            require_choice("`residue`", residue, observable.residue_labels)
            column = observable.residue_labels.index(residue)
        if name == "basins":
            if bins is not None:
                raise InputError("The basins are fixed regions of the Ramachandran plot, and take no `bins`.")
            return BasinHistogram(name=name, observables=components, column=column)
        if bins is None:
            bins = observable.compute_default_bins(self.get_values(self.catalog.get_evaluator(name))[first_name])
        low, high, _ = bins = validate_bins(bins, len(components))
        if observable.period is not None and high - low > observable.period:
            raise InputError(f"`bins` can span at most one period of {name}, which is {observable.period:g}.")
        return DensityHistogram(name=name, observables=components, column=column, bins=bins)

    def compute_density(self, histogram: Histogram, weights: Array | None = None) -> Array:
        """The histogram of the frames under `weights`; by default, under their own."""
        values = self.get_values(self.catalog.get_evaluator(histogram.name))
        return histogram.compute_density(values, self.dataset.weights if weights is None else weights)

    def compute_subset_density(self, histogram: Histogram, frame_indices: Array) -> Array:
        """The contribution of some frames to the histogram of all."""
        values = self.get_values(self.catalog.get_evaluator(histogram.name))
        weights = self.dataset.weights[frame_indices]
        subset_values = {name: values[name][frame_indices] for name in histogram.observables}
        return histogram.compute_density(subset_values, weights) * weights.sum() / self.dataset.weights.sum()
