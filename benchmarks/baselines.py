"""Whether a model of few frames is more accurate than counting them or smoothing them, and invents no basin."""

from dataclasses import dataclass
from pathlib import Path

import mdtraj as md
import numpy as np
from numpy.typing import NDArray

import engine
from benchmarks import scores, von_mises_kde
from benchmarks.common import MODEL_NAMES, ModelName, create_argument_parser, print_header, print_row
from benchmarks.inputs import load_ala2_reference, load_enkephalin_frames
from engine.observables.backbone import BASINS, assign_basins

MOLECULE_LOADERS = {"ala2": load_ala2_reference, "enkephalin": load_enkephalin_frames}
TRAINING_FRAME_COUNTS = (50, 200, 1_000)
DEFAULT_SUBSET_COUNT = 10
BIN_COUNT = scores.RAMACHANDRAN_BIN_COUNT
SEGMENT_FRAME_COUNT = 200
RARE_BASIN_INDEX = BASINS.index("phi>0")
# Over all ten runs of the source of ala2_ff99_replica1.xtc.
RARE_BASIN_POPULATION = 0.00005
BAND_LEVEL = 0.9


@dataclass(frozen=True)
class BackboneEstimate:
    residue_histograms: NDArray[np.floating]
    """Of shape (residues, BIN_COUNT²). All rows have the same sum."""
    basin_populations: NDArray[np.floating]
    """Pooled over the residues."""


def estimate_by_counting(frames: md.Trajectory) -> BackboneEstimate:
    dihedrals = scores.compute_backbone_dihedrals(frames)
    basin_indices = assign_basins(*np.degrees(dihedrals).reshape(-1, 2).T)
    return BackboneEstimate(
        residue_histograms=scores.compute_residue_counts(dihedrals, BIN_COUNT),
        basin_populations=np.bincount(basin_indices, minlength=len(BASINS)) / len(basin_indices),
    )


def estimate_by_kde(frames: md.Trajectory) -> BackboneEstimate:
    """Each residue has its own concentration."""
    dihedrals = scores.compute_backbone_dihedrals(frames)
    probabilities = np.array([von_mises_kde.estimate_cell_probabilities(angles) for angles in dihedrals])
    centers = von_mises_kde.GRID_CENTERS_DEG
    basin_indices = assign_basins(*np.meshgrid(centers, centers, indexing="ij"))
    cells_per_bin = len(centers) // BIN_COUNT
    histograms = probabilities.reshape(-1, BIN_COUNT, cells_per_bin, BIN_COUNT, cells_per_bin).sum(axis=(2, 4))
    return BackboneEstimate(
        residue_histograms=histograms.reshape(len(dihedrals), -1),
        basin_populations=np.bincount(basin_indices.ravel(), probabilities.mean(axis=0).ravel()),
    )


def estimate_by_model(frames: md.Trajectory, model_name: ModelName) -> BackboneEstimate:
    run = engine.fit(frames, model=model_name)
    histograms = [
        run.bands("ramachandran", bins=(-180, 180, BIN_COUNT), residue=label).estimate.ravel()
        for label in scores.list_backbone_residue_labels(frames.topology)
    ]
    return BackboneEstimate(residue_histograms=np.array(histograms), basin_populations=run.bands("basins").estimate)


def compute_errors(estimate: BackboneEstimate, truth: BackboneEstimate) -> dict[str, float]:
    histograms, true_histograms = estimate.residue_histograms, truth.residue_histograms
    errors = {"JS, pooled": scores.compute_js_divergence(histograms.sum(axis=0), true_histograms.sum(axis=0))}
    if len(histograms) > 1:
        errors["JS, per residue"] = scores.compute_js_divergence(histograms, true_histograms)
    errors["basin RMSE"] = float(np.sqrt(np.mean((estimate.basin_populations - truth.basin_populations) ** 2)))
    return errors


def compute_mean_errors(estimates: list[BackboneEstimate], truth: BackboneEstimate) -> dict[str, float]:
    errors = [compute_errors(estimate, truth) for estimate in estimates]
    return {name: float(np.mean([each[name] for each in errors])) for name in errors[0]}


def draw_subsets(pool: md.Trajectory, frame_count: int, subset_count: int) -> list[md.Trajectory]:
    """In the order of time. A larger `subset_count` extends the list."""
    rngs = np.random.default_rng(frame_count).spawn(subset_count)
    return [pool[np.sort(rng.choice(len(pool), frame_count, replace=False))] for rng in rngs]


def report_errors(
    molecule_name: str, truth: BackboneEstimate, subsets: list[md.Trajectory], model_names: list[ModelName]
) -> None:
    counting_errors = compute_mean_errors([estimate_by_counting(frames) for frames in subsets], truth)
    kde_errors = compute_mean_errors([estimate_by_kde(frames) for frames in subsets], truth)
    for model_name in model_names:
        model_errors = compute_mean_errors([estimate_by_model(frames, model_name) for frames in subsets], truth)
        for name, error in model_errors.items():
            baselines = counting_errors[name], kde_errors[name]
            print_row(molecule_name, len(subsets[0]), model_name, name, error, *baselines, error / min(baselines))


def load_segments_without_rare_basin(data_directory: Path) -> list[md.Trajectory]:
    """Disjoint segments of 1 ns."""
    frames = md.load(data_directory / "ala2_ff99_replica1.xtc", top=data_directory / "ala2_ff99.pdb")
    starts = range(0, len(frames) - SEGMENT_FRAME_COUNT + 1, SEGMENT_FRAME_COUNT)
    segments = (frames[start : start + SEGMENT_FRAME_COUNT] for start in starts)
    return [segment for segment in segments if estimate_by_counting(segment).basin_populations[RARE_BASIN_INDEX] == 0]


def report_unvisited_basin(segments: list[md.Trajectory], model_name: ModelName) -> None:
    bands = [engine.fit(segment, model=model_name).bands("basins", BAND_LEVEL) for segment in segments]
    populations = [band.estimate[RARE_BASIN_INDEX] for band in bands]
    covered_count = sum(
        band.lower[RARE_BASIN_INDEX] <= RARE_BASIN_POPULATION <= band.upper[RARE_BASIN_INDEX] for band in bands
    )
    print_row(model_name, np.mean(populations), np.max(populations), f"{covered_count} of {len(segments)}")


def main() -> None:
    parser = create_argument_parser(__doc__, requires_data=True)
    parser.add_argument("--model", choices=MODEL_NAMES, action="append", help="Repeatable. By default, both.")
    parser.add_argument("--molecule", choices=MOLECULE_LOADERS, action="append", help="Repeatable. By default, both.")
    parser.add_argument("--frames", type=int, action="append", help="Repeatable. By default, 50, 200 and 1,000.")
    parser.add_argument("--subsets", type=int, default=DEFAULT_SUBSET_COUNT, help="The most fits for each row.")
    arguments = parser.parse_args()
    model_names = arguments.model or list(MODEL_NAMES)
    molecule_names = arguments.molecule or list(MOLECULE_LOADERS)

    print_header("Molecule", "Frames", "Model", "Error", "Of the model", "Of counting", "Of the KDE", "Ratio")
    for molecule_name in molecule_names:
        pool = MOLECULE_LOADERS[molecule_name](arguments.data)
        truth = estimate_by_counting(pool)
        for frame_count in arguments.frames or TRAINING_FRAME_COUNTS:
            report_errors(molecule_name, truth, draw_subsets(pool, frame_count, arguments.subsets), model_names)

    if "ala2" in molecule_names:
        segments = load_segments_without_rare_basin(arguments.data)[: arguments.subsets]
        print_header("Model", "φ > 0, mean", "φ > 0, largest", f"{BAND_LEVEL:.0%} band contains the truth")
        for model_name in model_names:
            report_unvisited_basin(segments, model_name)


if __name__ == "__main__":
    main()
