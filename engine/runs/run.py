"""The result of a fit: a facade over an estimator and its history."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from engine.core.errors import InputError, require_integer, require_seed
from engine.core.fingerprints import InputFingerprint, require_not_input
from engine.core.settings import ModelSettings, Settings
from engine.core.stopping import INTERRUPTED, StopReason
from engine.core.types import Array, Bins, FilePath, Progress, Summary, ignore_progress
from engine.data.writers.samples import check_samples_path, write_samples
from engine.exporters.request import ExportOptions, ExportRequest
from engine.models.estimator import AnyEstimator
from engine.models.protocols.generative import AtomisticModel, FieldDependentModel, GenerativeModel
from engine.runs.exporter_registry import find_exporters
from engine.runs.html_summary import format_html_summary
from engine.storage.run_file import RunRecord, write_run
from engine.uncertainty.bands import Band, require_level
from engine.uncertainty.options import DEFAULT_LEVEL, PredictionOptions
from engine.uncertainty.prediction import Prediction
from engine.uncertainty.predictor import Predictor

if TYPE_CHECKING:
    import mdtraj as md


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Run[Model: GenerativeModel = GenerativeModel]:
    """The result of `fit`, `learn` or `calibrate`, or of `load`.

    Every run has the methods below. Subclasses add those of the protocols that the model implements.

    Attributes
    ----------
    model_name : str
        The method, such as ``"adaptive"``.
    estimator : Estimator
        The method with its settings and its validated input.
    history : tuple
        One immutable snapshot for each training step. The fields of a snapshot depend on the method.
    stop_reason : StopReason
        Why training stopped, as a `code` and a `message`.
    """

    model_name: str
    estimator: AnyEstimator
    history: tuple[Any, ...] = ()
    stop_reason: StopReason = INTERRUPTED
    inputs: tuple[InputFingerprint, ...] = ()

    @property
    def settings(self) -> ModelSettings:
        """The model's settings."""
        return self.estimator.settings

    @cached_property
    def data(self) -> Any:
        """The training data. For trajectories, ``data.frames`` is an `mdtraj.Trajectory`."""
        return self.estimator.get_dataset(self.history)

    @property
    def observables(self) -> tuple[str, ...]:
        """The names that `bands` accepts."""
        return self.estimator.observable_names

    @cached_property
    def model(self) -> Model:
        """The fitted model, as of the last snapshot."""
        self._require_history()
        return self.estimator.create_model(self.history)

    @cached_property
    def predictor(self) -> Predictor:
        self._require_history()
        return self.estimator.create_predictor(self.history, self.stop_reason)

    @property
    def protected_inputs(self) -> tuple[InputFingerprint, ...]:
        # A file from format 1 has no fingerprints, so its inputs are known by name only.
        names = set(self.estimator.input_file_names) - {each.name for each in self.inputs}
        return (*self.inputs, *map(InputFingerprint, sorted(names)))

    def sample(
        self,
        count: int,
        *,
        seed: int = 0,
        out: FilePath | None = None,
        field: float | None = None,
        progress: Progress = ignore_progress,
    ) -> md.Trajectory | Array:
        """Draw new fine-scale configurations from the fitted model.

        Parameters
        ----------
        count : int
            The number of configurations.
        seed : int
            The same seed gives the same configurations.
        out : str or os.PathLike, optional
            Also write them to this file: in a trajectory format, or as ``.npy`` for a system without atoms.
        field : float, optional
            For the Ising ring, the external field. By default, the fitted one nearest 0.
        progress : callable, optional
            Called with the task's name, the completed count and the total count.

        Returns
        -------
        mdtraj.Trajectory or numpy.ndarray
            Structures or, for a system without atoms, an array with one configuration in each row.
        """
        model: GenerativeModel = self.model
        if isinstance(model, FieldDependentModel):
            model = model.select_field(field)
        elif field is not None:
            raise InputError(f"`field` does not apply to the {self.model_name} model.")
        require_integer("`count`", count, 1, model.max_sample_count)
        require_seed(seed)
        if out is not None:
            check_samples_path(out, isinstance(model, AtomisticModel), self.protected_inputs)
        positions = model.sample_positions(count, np.random.default_rng(seed), progress)
        samples = model.create_trajectory(positions) if isinstance(model, AtomisticModel) else positions
        if out is not None:
            write_samples(samples, out)
        return samples

    def bands(
        self,
        observable: str,
        level: float = DEFAULT_LEVEL,
        *,
        bins: Bins | None = None,
        residue: str | None = None,
        posterior: str | None = None,
        field: float | None = None,
        temperature: float | None = None,
        progress: Progress | None = None,
    ) -> Band:
        """Predict an observable, with a pointwise credible band.

        The first call draws the posterior. Later calls reuse those draws, for any observable, bins or level.

        Parameters
        ----------
        observable : str
            One of `observables`.
        level : float
            The probability that the band contains the true value at each position.
        bins : tuple, optional
            The lowest edge, the highest edge and the number of bins.
        residue : str, optional
            For φ and ψ, a residue such as ``"ALA2"``. By default, all residues are pooled.
        posterior : {"bootstrap", "laplace"}, optional
            For a fit to frames: the Bayesian bootstrap, which is the default, or the Laplace approximation.
        field : float, optional
            For the Ising ring, the external field.
        temperature : float, optional
            For a run learned without data, the temperature to reweight to.
        progress : callable, optional
            Called with the task's name, the completed count and the total count.

        Returns
        -------
        Band
            The estimate and the edges of the band at each position.

        Raises
        ------
        InputError
            If the observable is unknown, or an option does not apply to this model.
        """
        require_level(level)
        options = PredictionOptions(
            bins=bins, residue=residue, posterior=posterior, field=field, temperature=temperature
        )
        band = self.predict_observable(observable, options, progress or ignore_progress).compute_band(level)
        return replace(band, protected_inputs=self.protected_inputs)

    def predict_observable(
        self, observable: str, options: PredictionOptions | None = None, progress: Progress = ignore_progress
    ) -> Prediction:
        # The posterior draws behind `bands`, from which a band at any level follows.
        options = options or PredictionOptions()
        _require_supported(options, self.predictor.supported_options, f"the {self.model_name} model")
        return self.predictor.predict(observable, options, progress)

    def info(self) -> Summary:
        """Summarize the run.

        Returns
        -------
        dict
            The data, the fit, its stop reason, the observables and the settings, as values that JSON can hold.
        """
        self._require_history()
        return {
            "model": self.model_name,
            **self.estimator.summarize(self.history, self.stop_reason),
            "stop_reason": self.stop_reason.code.value,
            "stopped_because": self.stop_reason.message,
            "observables": list(self.observables),
            "settings": asdict(self.settings),
        }

    def export(self, format: str, out: FilePath, *, temperature: float | None = None) -> None:
        """Write the model for another program.

        Parameters
        ----------
        format : {"html", "torchscript", "plumed", "lammps"}
            Every run exports to HTML. TorchScript and PLUMED need a neural encoder, and LAMMPS a liquid.
        out : str or os.PathLike
            The file to write or, for LAMMPS, the directory.
        temperature : float, optional
            For LAMMPS, the temperature of the frames in K, if the fit had none.

        Raises
        ------
        InputError
            If the model has no such export, or `out` is one of the run's inputs.
        """
        exporters = find_exporters(self.estimator.model_type)
        if format not in exporters:
            reason = self.estimator.unsupported_exports.get(format, f"It has: {', '.join(exporters)}.")
            raise InputError(f"A run of the {self.model_name} model has no {format!r} export. {reason}")
        exporter = exporters[format]
        options = ExportOptions(temperature=temperature)
        _require_supported(options, exporter.supported_options, f"the {format} export")
        require_not_input(out, self.protected_inputs)
        request = ExportRequest(path=out, options=options, protected_inputs=self.protected_inputs)
        exporter.load_writer()(self if exporter.protocol is None else self.model, request)

    def save(self, path: FilePath) -> None:
        """Write a run file, which `load` opens without the original input.

        Parameters
        ----------
        path : str or os.PathLike
            The file to write. It must not be one of the run's inputs.
        """
        require_not_input(path, self.protected_inputs)
        record = RunRecord(
            estimator=self.estimator, history=self.history, stop_reason=self.stop_reason, inputs=self.inputs
        )
        write_run(path, self.info(), record)

    def with_history(self, history: Sequence[object], stop_reason: StopReason = INTERRUPTED) -> Self:
        return replace(self, history=tuple(history), stop_reason=stop_reason)

    def _require_history(self) -> None:
        if not self.history:
            raise InputError("This run has no model yet. Advance its training by at least one step.")

    def __getstate__(self) -> dict[str, object]:
        # Cached posterior draws are large, and follow from the seed.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _repr_html_(self) -> str | None:
        return format_html_summary(self.info()) if self.history else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of the {self.model_name} model, with {len(self.history)} snapshots>"


def _require_supported(options: Settings, supported_names: Collection[str], subject: str) -> None:
    unsupported_names = [name for name in options.to_options() if name not in supported_names]
    if unsupported_names:
        raise InputError(f"`{unsupported_names[0]}` does not apply to {subject}.")
