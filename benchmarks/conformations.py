"""Whether samples and paths preserve a molecule's folds, hydrogen bonds and rotamers, and the decoder's speed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import mdtraj as md
import numpy as np

import engine
from benchmarks import molecules, scores
from benchmarks.common import MODEL_NAMES, ModelName, create_argument_parser, measure_time, print_header, print_row
from benchmarks.dihedral_scores import compute_total_variations
from benchmarks.inputs import load_ala15_frames, load_enkephalin_frames, load_example
from benchmarks.peptide_scores import compare_statistics, compute_statistics
from engine.runs.molecule_run import MoleculeRun

type Row = dict[str, object]

DEFAULT_SAMPLE_COUNT = 4_000
ENKEPHALIN_FRAME_COUNT = 1_000
CLICK_COUNT = 20
PATH_POINT_COUNT = 60
COLUMNS = (
    "residue_js",
    "contact_rmse",
    "hbond_ratio",
    "dssp_mae",
    "nearest_ratio",
    "valid",
    "rg_w1",
    "excess kT per atom",
    "max total variation",
    "worst dihedral",
    "kernels",
    "fit (s)",
    "click (ms)",
    "sample (ms)",
    "film max step (nm)",
    "film median step (nm)",
    "film valid",
)


@dataclass(frozen=True)
class FrameSplit:
    training_frames: md.Trajectory
    reference: md.Trajectory | None = None
    """Held-out frames of a peptide that can fold. Without them, the peptide scores are omitted."""


def split_alternate_frames(frames: md.Trajectory) -> FrameSplit:
    return FrameSplit(frames[::2], frames[1::2])


def load_split(data_directory: Path, name: str) -> FrameSplit:
    load_frames = partial(md.load, top=data_directory / f"{name}.pdb")
    return FrameSplit(*(load_frames(data_directory / f"{name}_{part}.xtc") for part in ("training", "reference")))


def load_simulated_split(name: str, cache_directory: Path) -> FrameSplit:
    return FrameSplit(molecules.load_molecule(name, cache_directory))


def create_loaders(data_directory: Path | None, cache_directory: Path | None) -> dict[str, Callable[[], FrameSplit]]:
    loaders: dict[str, Callable[[], FrameSplit]]
    if data_directory is None:
        loaders = {
            "ala2": lambda: FrameSplit(load_example("ala2")),
            "ala15": lambda: split_alternate_frames(load_ala15_frames()),
            "hairpin": lambda: split_alternate_frames(load_example("hairpin")),
        }
    else:
        loaders = {
            "ala15": lambda: split_alternate_frames(load_ala15_frames(data_directory)),
            "chignolin": partial(load_split, data_directory, "chignolin"),
            "fs_peptide": partial(load_split, data_directory, "fs_peptide"),
            "enkephalin": lambda: FrameSplit(
                scores.select_evenly_spaced(load_enkephalin_frames(data_directory), ENKEPHALIN_FRAME_COUNT)
            ),
        }
    if cache_directory is not None:
        loaders |= {name: partial(load_simulated_split, name, cache_directory) for name in molecules.MOLECULES}
    return loaders


def score_dihedrals(frames: md.Trajectory, training_frames: md.Trajectory) -> Row:
    total_variations = compute_total_variations(frames, training_frames)
    label = max(total_variations, key=total_variations.__getitem__)
    return {"max total variation": total_variations[label], "worst dihedral": label}


def measure_median_decode_seconds(run: MoleculeRun, training_frames: md.Trajectory) -> float:
    durations = []
    for point in run.encode(scores.select_evenly_spaced(training_frames, CLICK_COUNT)):
        with measure_time() as timing:
            run.decode(point)
        durations.append(timing.seconds)
    return float(np.median(durations))


def find_distant_frame_indices(frames: md.Trajectory) -> list[int]:
    """The frame farthest from the first in heavy-atom RMSD, and the frame farthest from that one."""
    heavy_frames = frames.atom_slice(frames.topology.select(scores.HEAVY_ATOMS))
    start_index = int(md.rmsd(heavy_frames, heavy_frames, 0, parallel=False).argmax())
    return [start_index, int(md.rmsd(heavy_frames, heavy_frames, start_index, parallel=False).argmax())]


def score_film(run: MoleculeRun, training_frames: md.Trajectory) -> Row:
    """A step is the heavy-atom RMSD between consecutive structures of a straight latent path."""
    waypoints = run.encode(training_frames[find_distant_frame_indices(training_frames)])
    film = run.decode(run.path(waypoints, PATH_POINT_COUNT))
    heavy_film = film.atom_slice(film.topology.select(scores.HEAVY_ATOMS))
    step_rmsds = [md.rmsd(current, previous, parallel=False)[0] for previous, current in pairwise(heavy_film)]
    return {
        "film max step (nm)": np.max(step_rmsds),
        "film median step (nm)": np.median(step_rmsds),
        "film valid": scores.compute_valid_fraction(film, training_frames),
    }


def evaluate_model(
    model_name: ModelName, training_frames: md.Trajectory, sample_count: int
) -> tuple[md.Trajectory, Row]:
    """The samples, and the columns that need no held-out frames."""
    with measure_time() as fit_timing:
        run = engine.fit(training_frames, model=model_name)
    # The first call can include JIT compilation.
    run.sample(1)
    with measure_time() as sample_timing:
        samples = run.sample(sample_count)
    return samples, {
        "valid": scores.compute_valid_fraction(samples, training_frames),
        **score_dihedrals(samples, training_frames),
        "kernels": run.info().get("kernels", ""),
        "fit (s)": fit_timing.seconds,
        "click (ms)": 1000 * measure_median_decode_seconds(run, training_frames),
        "sample (ms)": 1000 * sample_timing.seconds / sample_count,
        **score_film(run, training_frames),
    }


def report_molecule(name: str, split: FrameSplit, model_names: list[ModelName], sample_count: int) -> None:
    def print_scores(source_name: str, row: Row) -> None:
        print_row(name, source_name, *(row.get(column, "") for column in COLUMNS))

    training_frames = split.training_frames
    reference = None if split.reference is None else compute_statistics(split.reference, training_frames)
    if reference is not None:
        raw = compute_statistics(training_frames, training_frames)
        print_scores("raw", {**compare_statistics(raw, reference)})
    for model_name in model_names:
        samples, row = evaluate_model(model_name, training_frames, sample_count)
        if reference is not None:
            statistics = compute_statistics(samples, training_frames)
            row |= compare_statistics(statistics, reference)
            row["excess kT per atom"] = (statistics.median_energy_kt - raw.median_energy_kt) / samples.n_atoms
        print_scores(model_name, row)


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--cache", type=Path, help="Adds the sugar and the RNA, which are simulated once into it.")
    parser.add_argument("--model", choices=MODEL_NAMES, action="append", help="Repeatable. By default, both.")
    parser.add_argument("--molecule", action="append", help="Repeatable. By default, all that are available.")
    parser.add_argument("--samples", type=int, default=DEFAULT_SAMPLE_COUNT, help="The sample count of each fit.")
    arguments = parser.parse_args()
    loaders = create_loaders(arguments.data, arguments.cache)
    names = arguments.molecule or list(loaders)
    if unknown_names := [name for name in names if name not in loaders]:
        parser.error(f"--molecule {unknown_names[0]}: with this --data and --cache, choose from {', '.join(loaders)}")

    print_header("Molecule", "Model", *COLUMNS)
    for name in names:
        report_molecule(name, loaders[name](), arguments.model or list(MODEL_NAMES), arguments.samples)


if __name__ == "__main__":
    main()
