"""Reconstruction, sample quality and speed on a protein chain: lysozyme, from the directory of --data."""

import tempfile
from pathlib import Path

import mdtraj as md
import numpy as np

import engine
from benchmarks import scores
from benchmarks.browser_metrics import install_click_timer, measure_click_latencies
from benchmarks.common import MODEL_NAMES, ModelName, create_argument_parser, measure_time, print_header, print_row
from engine.runs.molecule_run import MoleculeRun
from tests.support.browser import BrowserTab, launch_chromium
from tests.support.servers import serve_explorer

LATENT_PLOT_NAMES: dict[ModelName, str] = {"adaptive": "posterior", "vae": "cloud"}
PROTEIN_SAMPLE_COUNT = 100
CLICK_COUNT = 20


def compute_reconstruction_rmsd(run: MoleculeRun, frames: md.Trajectory) -> float:
    """The mean backbone RMSD between each frame and its decoded latent point, in nm."""
    backbone_indices = frames.topology.select("backbone")
    pairs = zip(run.decode(run.encode(frames)), frames, strict=True)
    return float(np.mean([md.rmsd(decoded, frame, atom_indices=backbone_indices) for decoded, frame in pairs]))


def measure_median_click_latency(run: MoleculeRun, plot_name: str) -> float:
    with tempfile.TemporaryDirectory() as directory, launch_chromium() as browser:
        run_path = Path(directory, "fit.grain")
        run.save(run_path)
        with serve_explorer(run_path) as server:
            tab = BrowserTab(browser, server.url).wait_for_molecule().skip_to_end()
            install_click_timer(tab, plot_name)
            return float(np.median(measure_click_latencies(tab, CLICK_COUNT, np.random.default_rng(0), plot_name)))


def report_lysozyme(model_name: ModelName, data_directory: Path) -> None:
    trajectory_path = data_directory / "1am7_uncorrected.xtc"
    with measure_time() as fit_timing:
        run = engine.fit(trajectory_path, top=data_directory / "1am7_protein.pdb", model=model_name)
    frames = run.data.frames
    training_frames = frames[::2]
    held_out_frames = frames[1::2]
    half_run = engine.fit(training_frames, model=model_name)

    print_header("Lysozyme", model_name)
    print_row("reconstruction RMSD, training frames (nm)", compute_reconstruction_rmsd(run, frames))
    print_row("reconstruction RMSD, held-out frames (nm)", compute_reconstruction_rmsd(half_run, held_out_frames))
    for name, structures in (("samples", half_run.sample(PROTEIN_SAMPLE_COUNT)), ("held-out frames", held_out_frames)):
        print_row(f"nearest RMSD, {name} (nm)", np.median(scores.compute_nearest_rmsds(structures, training_frames)))
    print_row("valid samples", scores.compute_valid_fraction(run.sample(PROTEIN_SAMPLE_COUNT), frames))
    print_row("fit (s)", fit_timing.seconds)
    with measure_time() as band_timing:
        for observable in run.observables:
            run.bands(observable)
    print_row("all bands (s)", band_timing.seconds)
    print_row("median click latency (ms)", measure_median_click_latency(run, LATENT_PLOT_NAMES[model_name]))


def main() -> None:
    data_directory = create_argument_parser(__doc__, requires_data=True).parse_args().data
    for model_name in MODEL_NAMES:
        report_lysozyme(model_name, data_directory)


if __name__ == "__main__":
    main()
