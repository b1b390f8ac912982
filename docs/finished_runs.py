"""`make finished-runs` fits the slow examples, and writes the runs that they open with to assets/runs."""

from dataclasses import replace
from pathlib import Path

from engine.api.training import train_to_completion
from engine.core.types import ignore_progress
from explorer.session.examples import EXAMPLES, create_example_request, get_bundled_run_path

MAX_STORED_SAMPLE_COUNT = 6_000


def write_finished_run(example_name: str, output_path: Path) -> None:
    request = create_example_request(example_name)
    options = {name: value for name, value in request.options.items() if name != "model"}
    run = train_to_completion(request.data, request.get_model_name(), options, out=None, progress=ignore_progress)
    if run.model_name == "force-field":
        # All samples of the last round would be most of the package's size.
        *earlier_snapshots, last_snapshot = run.history
        subsample = last_snapshot.sample.take_rows(slice(MAX_STORED_SAMPLE_COUNT))
        run = run.with_history([*earlier_snapshots, replace(last_snapshot, sample=subsample)], run.stop_reason)
    run.save(output_path)


def main() -> None:
    for name, example in EXAMPLES.items():
        if example.has_bundled_run:
            write_finished_run(name, get_bundled_run_path(name))


if __name__ == "__main__":
    main()
