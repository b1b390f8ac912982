"""Writing and reading what a run consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from types import GenericAlias
from typing import get_type_hints

from engine.core.fingerprints import InputFingerprint
from engine.core.stopping import StopReason
from engine.core.types import Array, FilePath, Summary
from engine.models.estimator import AnyEstimator
from engine.storage.archive import open_archive, write_archive
from engine.storage.codec import RecordCodec
from engine.storage.errors import SchemaError
from engine.storage.migrations import migrate_document


@dataclass(frozen=True, eq=False, kw_only=True)
class RunRecord:
    """The root of run.json."""

    estimator: AnyEstimator
    history: tuple[object, ...]
    stop_reason: StopReason
    inputs: tuple[InputFingerprint, ...] = ()


def create_run_codec(estimator_type: type[AnyEstimator]) -> RecordCodec:
    history_type = GenericAlias(tuple, (estimator_type.snapshot_type, ...))
    return RecordCodec(RunRecord, get_type_hints(RunRecord) | {"estimator": estimator_type, "history": history_type})


def check_storable(estimator: AnyEstimator) -> None:
    """Raise `TypeError` before training if the annotations of a registered model would make saving fail after it."""
    create_run_codec(type(estimator))
    declared_type = get_type_hints(type(estimator))["settings"]
    if type(estimator.settings) is not declared_type:
        raise TypeError(f"{type(estimator).__name__} must declare `settings: {type(estimator.settings).__name__}`.")


def write_run(path: FilePath, summary: Summary, record: RunRecord) -> None:
    arrays: list[Array] = []
    document = create_run_codec(type(record.estimator)).encode(record, arrays)
    write_archive(path, summary | {"grainscope": version("grainscope")}, document, arrays)


def read_run(path: FilePath, find_estimator_type: Callable[[str], type[AnyEstimator]]) -> tuple[str, RunRecord]:
    """Return the model's name, and the record after migration to the current format."""
    with open_archive(path) as archive:
        model_name = archive.summary.get("model")
        if not isinstance(model_name, str):
            raise SchemaError("the summary names no model")
        codec = create_run_codec(find_estimator_type(model_name))
        document = migrate_document(archive.read_document(), archive.format_version, model_name)
        record: RunRecord = codec.decode(document, archive.read_array, "run")
        if not record.history:
            raise SchemaError("run.history is empty")
    return model_name, record
