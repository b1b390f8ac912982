"""What a session asks its worker to fit or to load."""

from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import engine
from engine.core.settings import Options
from engine.core.types import FilePath
from engine.data.input_paths import list_input_paths
from engine.runs.model_registry import DEFAULT_MODEL

# `Run` imports mdtraj, and the server starts its first worker before that has loaded.
if TYPE_CHECKING:
    from engine.runs.run import Run


@dataclass(frozen=True, eq=False, kw_only=True)
class FitRequest:
    """Data to fit, or a saved run to replay."""

    data: object = None
    """The first argument of `engine.train`, or a run to resume."""
    options: Options = field(default_factory=dict)
    """The keywords of `engine.train`, including `model` and `add_to`."""
    saved_run: Run | FilePath | None = None
    """If it is given, it is replayed. An example also has `data`, so that it can be refitted."""
    reference: object = None
    """Independent data of the same system, to plot beside the prediction."""
    example_name: str = ""
    has_original_data: bool = True
    """False if `data` holds only the frames that a run stored."""

    @property
    def is_bundled_run(self) -> bool:
        return bool(self.example_name) and self.saved_run is not None

    def get_model_name(self) -> str:
        """The expected model. If `options` names none, the worker may select another from the data."""
        if self.saved_run is None or self.example_name:
            return str(self.options.get("model") or DEFAULT_MODEL)
        if isinstance(self.saved_run, str | PathLike):
            return str(engine.info(self.saved_run)["model"])
        return self.saved_run.model_name

    def list_input_paths(self) -> list[Path]:
        return list(list_input_paths(self.data if self.saved_run is None else self.saved_run, self.options))

    def override_options(self, options: Options) -> FitRequest:
        """An example's bundled run is dropped, since it was fitted with other options."""
        saved_run = None if self.example_name else self.saved_run
        return replace(self, options={**self.options, **options}, saved_run=saved_run)

    def create_refit_request(self, untrained_run: Run) -> FitRequest:
        """The request that fits `untrained_run`, which this request produced, again from its first step."""
        model_option = {"model": untrained_run.model_name}
        is_continuation = "add_to" in self.options or isinstance(self.data, engine.Run)
        if self.data is not None and not is_continuation:
            return replace(self, options={**self.options, **model_option}, saved_run=None)
        arguments = untrained_run.estimator.get_refit_arguments()
        return FitRequest(
            data=arguments.data,
            options={**model_option, **arguments.options},
            reference=self.reference,
            example_name=self.example_name,
            has_original_data=False,
        )

    def create_resume_request(self, run: Run) -> FitRequest:
        """The request that continues the training of `run`, which this request produced."""
        return FitRequest(
            data=run, options={"model": run.model_name}, reference=self.reference, example_name=self.example_name
        )
