"""Sample quality and speed on alanine dipeptide. Without --data, the bundled trajectory is the reference."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mdtraj as md
import numpy as np

import engine
from benchmarks import scores
from benchmarks.common import GRAINSCOPE_COMMAND, measure_time, parse_data_directory, print_header, print_row
from benchmarks.inputs import load_ala2_reference

type FitFunction = Callable[[md.Trajectory], engine.Run]

VARIANTS: dict[str, FitFunction] = {
    "adaptive": engine.fit,
    "autoencoder": partial(engine.fit, model="vae"),
    "adaptive, as in the thesis": partial(engine.fit, coordinates="cartesian", noise="independent", repair=False),
}
TRAINING_FRAME_COUNTS = (50, 200, 500)
SUBSET_COUNT = 5
EXTENDED_SUBSET_COUNT = 25
SCORED_SAMPLE_COUNT = 10_000
NEAREST_RMSD_STRIDE = 20
TIMED_FRAME_COUNTS = (5_000, 500)
TIMED_SAMPLE_COUNT = 100_000
SIMULATED_FRAME_COUNT = 200


def score_random_subset(
    fit_frames: FitFunction, reference: md.Trajectory, frame_count: int, rng: np.random.Generator
) -> dict[str, float]:
    is_training = np.isin(np.arange(len(reference)), rng.choice(len(reference), frame_count, replace=False))
    training_frames = reference[is_training]
    held_out_frames = reference[~is_training]
    with measure_time() as fit_timing:
        run = fit_frames(training_frames)
    samples = run.sample(SCORED_SAMPLE_COUNT)
    sample_rmsds = scores.compute_nearest_rmsds(samples[::NEAREST_RMSD_STRIDE], training_frames)
    held_out_rmsds = scores.compute_nearest_rmsds(held_out_frames[::NEAREST_RMSD_STRIDE], training_frames)
    return scores.compute_scores(samples, reference) | {
        "rama_js, held out": scores.compute_structural_scores(samples, held_out_frames)["rama_js"],
        "nearest RMSD ratio": float(np.median(sample_rmsds) / np.median(held_out_rmsds)),
        "fit (s)": fit_timing.seconds,
    }


def report_sample_quality(reference: md.Trajectory) -> None:
    score_names = ["rama_js", "rg_w1", "valid", "excess_kt", "rama_js, held out", "nearest RMSD ratio", "fit (s)"]
    print_header("Model", "Frames", *score_names, f"rama_js, {EXTENDED_SUBSET_COUNT} subsets")
    for variant_name, fit_frames in VARIANTS.items():
        for frame_count in TRAINING_FRAME_COUNTS:
            rngs = np.random.default_rng(0).spawn(EXTENDED_SUBSET_COUNT)
            results = [score_random_subset(fit_frames, reference, frame_count, rng) for rng in rngs]
            medians = [np.median([result[name] for result in results[:SUBSET_COUNT]]) for name in score_names]
            print_row(variant_name, frame_count, *medians, np.median([result["rama_js"] for result in results]))


def time_command(*arguments: object) -> float:
    with measure_time() as timing:
        subprocess.run([*GRAINSCOPE_COMMAND, *map(str, arguments)], check=True, capture_output=True)
    return timing.seconds


def report_speed(reference: md.Trajectory, directory: Path) -> None:
    """The tasks after the fits use the run of the last one."""
    data_path = directory / "frames.h5"
    run_path = directory / "fit.grain"
    reference.save(str(data_path))
    print_header("Task", "Python (s)", "Command (s)")
    for frame_count in TIMED_FRAME_COUNTS:
        with measure_time() as timing:
            run = engine.fit(data_path, frames=frame_count)
        command_seconds = time_command("fit", data_path, "--frames", frame_count, "--out", run_path)
        print_row(f"fit {frame_count:,} frames", timing.seconds, command_seconds)

    with measure_time() as timing:
        for observable in run.observables:
            run.bands(observable)
    command_seconds = time_command("bands", run_path, "phi", "--out", directory / "phi.csv")
    print_row("bands (Python: all seven)", timing.seconds, command_seconds)

    with measure_time() as sample_timing:
        run.sample(TIMED_SAMPLE_COUNT)
    command_seconds = time_command("sample", run_path, "-n", TIMED_SAMPLE_COUNT, "--out", directory / "new.dcd")
    print_row(f"sample {TIMED_SAMPLE_COUNT:,}", sample_timing.seconds, command_seconds)

    with measure_time() as timing:
        engine.info(run_path)
    print_row("info", timing.seconds, time_command("info", run_path))
    print_row("--help", "", time_command("--help"))

    with measure_time() as timing:
        engine.simulate("ala2", frames=SIMULATED_FRAME_COUNT)
    speedup = (timing.seconds / SIMULATED_FRAME_COUNT) / (sample_timing.seconds / TIMED_SAMPLE_COUNT)
    print(f"\nA frame (5 ps) of OpenMM takes {speedup:,.0f} times as long as a sample.")


def main() -> None:
    reference = load_ala2_reference(parse_data_directory(__doc__))
    report_sample_quality(reference)
    with tempfile.TemporaryDirectory() as directory:
        report_speed(reference, Path(directory))


if __name__ == "__main__":
    main()
