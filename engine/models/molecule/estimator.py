"""The base of estimators whose model is a `MoleculeModel`."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from engine.data.dataset import TrajectoryDataset
from engine.data.loading import load_matching_frames
from engine.data.requirements import DatasetRequirements
from engine.data.sources import Sources
from engine.features.featurizer import Featurizer
from engine.models.estimator import Estimator
from engine.models.molecule.model import MoleculeModel
from engine.observables.evaluator import ObservableCatalog
from engine.observables.histograms import ObservableValues
from engine.observables.measured_dataset import MeasuredDataset

# Two may hold a user's observables, which another process may be unable to import. The mixture is large.
UNPICKLED_CACHES = ("observable_catalog", "_measured_dataset", "_frame_mixture")


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class MoleculeEstimator[Snapshot, Model: MoleculeModel[Any]](Estimator[Snapshot, Model]):
    dataset: TrajectoryDataset
    """The input. Its first frame is the reference of the observables."""
    featurizer: Featurizer

    @property
    @abstractmethod
    def dimensions(self) -> int:
        """The number of latent dimensions."""

    @cached_property
    def observable_catalog(self) -> ObservableCatalog:
        return ObservableCatalog(self.dataset.frames.slice(0, copy=False))

    @property
    def observable_names(self) -> tuple[str, ...]:
        return self.observable_catalog.names

    @property
    def input_file_names(self) -> tuple[str, ...]:
        return self.dataset.file_names

    def get_dataset(self, history: Sequence[Snapshot]) -> TrajectoryDataset:
        return self.dataset

    def get_measured_dataset(self, history: Sequence[Snapshot]) -> MeasuredDataset:
        """The observables of `get_dataset(history)`. The same dataset gives the same object."""
        return self._measured_dataset

    def measure_reference(self, structures: Sources) -> ObservableValues:
        """The built-in observables of independent frames of the same molecule."""
        return self.observable_catalog.built_in.compute_values(load_matching_frames(structures, self.dataset).xyz)

    def check_size(self) -> None:
        requirements = DatasetRequirements()
        atom_count = self.dataset.frames.n_atoms
        requirements.check_atom_count(atom_count)
        requirements.check_stored_frame_count(self.dataset.frame_count, atom_count, len(self.dataset.file_names))

    @cached_property
    def _measured_dataset(self) -> MeasuredDataset:
        return MeasuredDataset(self.dataset, self.observable_catalog)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if name not in UNPICKLED_CACHES}
