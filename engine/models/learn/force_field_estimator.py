"""Learning a molecule from its force field. PyTorch is imported only for training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import mdtraj as md
import numpy as np

from engine.core.constants import KJ_PER_MOL_K
from engine.core.errors import InputError
from engine.core.fields import declare_transient
from engine.core.settings import Options, drop_none_values
from engine.core.stopping import StopReason, TrainingSteps
from engine.core.types import Summary
from engine.data.dataset import TrajectoryDataset
from engine.geometry.superposition import superpose_positions
from engine.models.estimator import FitInput, RefitArguments
from engine.models.learn.force_field_input import (
    create_molecule_system,
    create_settings,
    is_bundled,
    list_force_field_paths,
    load_molecule_input,
    require_consistent_solvent,
    select_reading_options,
)
from engine.models.learn.force_field_model import ForceFieldModel
from engine.models.learn.force_field_predictor import ForceFieldPredictor
from engine.models.learn.importance_sample import ImportanceSample
from engine.models.learn.molecule_features import FeatureLayout, create_molecule_features
from engine.models.learn.settings import ForceFieldSettings
from engine.models.learn.snapshots import GeneratorSnapshot
from engine.models.molecule.estimator import MoleculeEstimator
from engine.observables.measured_dataset import MeasuredDataset
from engine.simulation.batch_energy import BatchEnergy


class MeasuredSample(NamedTuple):
    sample: ImportanceSample
    measured_dataset: MeasuredDataset


@dataclass
class SampleCache:
    """The structures of the most recently requested sample only, since they are large."""

    entry: MeasuredSample | None = None


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ForceFieldEstimator(MoleculeEstimator[GeneratorSnapshot, ForceFieldModel]):
    """`dataset` is the input structure. `get_dataset` returns the samples of the last snapshot."""

    snapshot_type: ClassVar[type] = GeneratorSnapshot
    model_type: ClassVar[type] = ForceFieldModel
    is_resumable: ClassVar[bool] = True

    settings: ForceFieldSettings
    mix_dataset: TrajectoryDataset | None
    layout: FeatureLayout
    force_field_paths: tuple[str, ...] = declare_transient(())
    """As the user gave them. They are never read from a run file, since a force-field file can contain a script."""

    @classmethod
    def prepare(cls, fit_input: FitInput) -> Self:
        data = fit_input.data
        options = fit_input.options
        if isinstance(data, cls):
            return data._prepare_resumption(options)
        defaults = {}
        if isinstance(data, MoleculeEstimator):
            if "mix" in options:
                raise InputError("A fitted run supplies its own frames, so `mix` does not apply.")
            defaults = drop_none_values({"temperature": data.dataset.temperature})
            options = {**options, "mix": data.dataset}
            data = data.dataset
        settings = create_settings(options, defaults)
        structure, mix_dataset = load_molecule_input(data, options, fit_input.progress)
        paths = list_force_field_paths(options)
        system = create_molecule_system(structure.frames.topology, settings, paths)
        if not options.get("vacuum"):
            require_consistent_solvent(system, structure, paths or settings.force_field)
        kt = KJ_PER_MOL_K * settings.temperature
        featurizer, layout = create_molecule_features(structure.frames, BatchEnergy(system), kt)
        return cls(
            settings=settings,
            dataset=structure,
            featurizer=featurizer,
            mix_dataset=mix_dataset,
            layout=layout,
            force_field_paths=paths,
        )

    @property
    def dimensions(self) -> int:
        return self.layout.rotatable_count

    @property
    def kt(self) -> float:
        """In kJ/mol."""
        return KJ_PER_MOL_K * self.settings.temperature

    def iterate_snapshots(
        self, history: Sequence[GeneratorSnapshot], rng: np.random.Generator
    ) -> TrainingSteps[GeneratorSnapshot]:
        from engine.models.learn.molecule_target import MoleculeTarget
        from engine.models.learn.molecule_training import create_forward_term, iterate_molecule_snapshots

        system = create_molecule_system(self.dataset.frames.topology, self.settings, self.force_field_paths)
        target = MoleculeTarget(self.featurizer, self.layout, BatchEnergy(system))
        forward_term = None
        if self.mix_dataset is not None:
            forward_term = create_forward_term(self.mix_dataset, target, self.settings.frames_share)
        return (yield from iterate_molecule_snapshots(history, target, self.settings, forward_term, rng))

    def create_model(self, history: Sequence[GeneratorSnapshot]) -> ForceFieldModel:
        return ForceFieldModel(
            featurizer=self.featurizer,
            feature_model=history[-1].model,
            training_points=history[-1].points,
            dataset=self.get_dataset(history),
        )

    def create_predictor(self, history: Sequence[GeneratorSnapshot], stop_reason: StopReason) -> ForceFieldPredictor:
        return ForceFieldPredictor(
            sample=history[-1].sample,
            temperature=self.settings.temperature,
            measured_dataset=self.get_measured_dataset(history),
        )

    def get_dataset(self, history: Sequence[GeneratorSnapshot]) -> TrajectoryDataset:
        return self.get_measured_dataset(history).dataset if history else self.dataset

    def get_measured_dataset(self, history: Sequence[GeneratorSnapshot]) -> MeasuredDataset:
        if not history:
            return super().get_measured_dataset(history)
        sample = history[-1].sample
        # The entry is read once, since another thread may replace it.
        entry = self._sample_cache.entry
        if entry is None or entry.sample is not sample:
            entry = MeasuredSample(sample, MeasuredDataset(self._build_sample_dataset(sample), self.observable_catalog))
            self._sample_cache.entry = entry
        return entry.measured_dataset

    def get_snapshot_temperature(self, snapshot: GeneratorSnapshot) -> float:
        """In K."""
        return snapshot.kt / KJ_PER_MOL_K

    def summarize(self, history: Sequence[GeneratorSnapshot], stop_reason: StopReason) -> Summary:
        snapshot = history[-1]
        return {
            "files": list(self.input_file_names),
            "atoms": self.dataset.frames.n_atoms,
            "frames": 0 if self.mix_dataset is None else self.mix_dataset.frame_count,
            "dimensions": self.dimensions,
            "temperature_reached": self.get_snapshot_temperature(snapshot),
            "energy_evaluations": snapshot.evaluation_count,
            **snapshot.sample.summarize(self.kt),
        }

    def describe_input(self) -> str:
        parts = [
            ", ".join(self.input_file_names),
            f"{self.dataset.frames.n_atoms} atoms",
            f"{' + '.join(self.settings.force_field)} at {self.settings.temperature:g} K",
            "no frames" if self.mix_dataset is None else f"{self.mix_dataset.frame_count:,} frames",
        ]
        return " · ".join(filter(None, parts))

    def get_refit_arguments(self) -> RefitArguments:
        if not is_bundled(self.settings.force_field):
            # As an option, a name from a run file would be opened as a path.
            return RefitArguments(self, {})
        input_options = drop_none_values({"mix": self.mix_dataset, "vacuum": True})
        return RefitArguments(self.dataset, self.settings.to_options() | input_options)

    def _prepare_resumption(self, options: Options) -> Self:
        if reading_options := select_reading_options(options):
            raise InputError(
                f"`{min(reading_options)}` does not apply to a resumed run, which keeps its structure and frames."
            )
        settings = create_settings(options, defaults=self.settings.to_options())
        if settings.force_field != self.settings.force_field:
            raise InputError(
                "`force_field` cannot change when a run is resumed. "
                f"This one was learned with {' + '.join(self.settings.force_field)}."
            )
        paths = list_force_field_paths(options) or self.force_field_paths
        return replace(self, settings=settings, force_field_paths=paths)

    def _build_sample_dataset(self, sample: ImportanceSample) -> TrajectoryDataset:
        """Its frames are unweighted. The importance weights are a column."""
        positions = self.featurizer.build_positions(sample.features)
        positions = superpose_positions(positions, self.featurizer.transform.reference_positions)
        return replace(
            self.dataset,
            frames=md.Trajectory(positions, self.dataset.frames.topology),
            frame_indices=np.arange(sample.sample_count),
            available_frame_count=sample.sample_count,
            weights=np.ones(sample.sample_count),
            column_names=("energy (kJ/mol)", "log-weight"),
            columns=(sample.energies, sample.compute_log_weights(self.kt)),
            times=None,
            segments=None,
            source_indices=None,
        )

    @cached_property
    def _sample_cache(self) -> SampleCache:
        return SampleCache()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in super().__getstate__().items() if not isinstance(value, SampleCache)}
