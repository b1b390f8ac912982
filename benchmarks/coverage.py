"""The frequentist coverage and the width of 90% credible bands, over repeated experiments."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import engine
from benchmarks.common import create_argument_parser, print_header, print_row
from benchmarks.coverage_trials import (
    BandScores,
    CalibrationScores,
    TrialScores,
    run_calibration_trial,
    run_ising_trial,
    run_peptide_trial,
    run_water_trial,
)
from engine.core.parallel import map_on_executor

TRIAL_COUNT = 40
# A calibration has one band where a molecule has seven, so the same standard error takes more trials.
CALIBRATION_TRIAL_COUNT = 160
CALIBRATION_GROUP_COUNTS = (5, 20)

type TrialFunction = Callable[[int], TrialScores]
"""Takes the seed."""


def create_cases(data_directory: Path | None, water_path: Path | None) -> dict[str, TrialFunction]:
    cases: dict[str, TrialFunction] = {}
    for model_name in ("adaptive", "vae"):
        run_trial = partial(run_peptide_trial, model_name=model_name, data_directory=data_directory)
        for frame_count in (50, 200, 500, None):
            name = f"ALA-2, {model_name}, {frame_count or 'consecutive'}"
            cases[name] = partial(run_trial, system="ala2", frame_count=frame_count)
        name = f"ALA-15, bundled, {model_name}, 50"
        cases[name] = partial(run_trial, system="ala15", data_directory=None, frame_count=50)
        if data_directory is not None:
            cases[f"ALA-15, published, {model_name}, 100"] = partial(run_trial, system="ala15", frame_count=100)
    for frame_count in (10, 20, 50):
        cases[f"Ising, {frame_count}"] = partial(run_ising_trial, frame_count=frame_count)
    if water_path is not None:
        for frame_count in (10, 20, 100):
            cases[f"Water, {frame_count}"] = partial(
                run_water_trial, trajectory_path=water_path, frame_count=frame_count
            )
    return cases


def report_case(case_name: str, trials: Sequence[TrialScores]) -> None:
    mean_scores = {
        observable: BandScores(*np.mean([scores for trial in trials if (scores := trial[observable])], axis=0))
        for observable in trials[0]
    }
    width_ratios = [scores.width / scores.bootstrap_width for scores in mean_scores.values()]
    print_row(
        case_name,
        f"{np.mean([scores.coverage for scores in mean_scores.values()]):.0%}",
        f"{np.mean([scores.laplace_coverage for scores in mean_scores.values()]):.0%}",
        np.mean(width_ratios),
        np.max(width_ratios),
        next(iter(mean_scores.values())).width,
        ", ".join(f"{observable} {scores.coverage:.0%}" for observable, scores in mean_scores.items()),
    )


def report_calibration() -> None:
    print_header("Groups", "Hierarchical coverage", "Pooled", "Population means", "Width of ε's interval (K)")
    for group_count in CALIBRATION_GROUP_COUNTS:
        run_trial = partial(run_calibration_trial, group_count=group_count)
        means = CalibrationScores(*np.mean(list(map_on_executor(run_trial, range(CALIBRATION_TRIAL_COUNT))), axis=0))
        coverages = (means.hierarchical_coverage, means.pooled_coverage, means.mean_coverage)
        print_row(group_count, *(f"{coverage:.0%}" for coverage in coverages), means.epsilon_interval_width)


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--water", type=Path, help="The output of `grainscope simulate water --frames 1000 --seed 2`.")
    parser.add_argument(
        "--only", default="", help="Run the cases whose names contain this, such as Ising or Calibration."
    )
    parser.add_argument("--trials", type=int, default=TRIAL_COUNT, help="The number of training sets of each case.")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as executor, engine.executing(executor):
        print_header("Case", "Coverage", "Laplace", "Relative width", "Its maximum", "First width", "By observable")
        for case_name, run_trial in create_cases(arguments.data, arguments.water).items():
            if arguments.only in case_name:
                report_case(case_name, list(map_on_executor(run_trial, range(arguments.trials))))
        if arguments.only in "Calibration":
            report_calibration()


if __name__ == "__main__":
    main()
