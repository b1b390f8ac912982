"""Large inputs: a 2 GB trajectory, an upload, and 100,000 points on the page."""

import os
import subprocess
import tempfile
from pathlib import Path

import mdtraj as md
import numpy as np

import engine
from benchmarks import browser_metrics
from benchmarks.common import GRAINSCOPE_COMMAND, measure_time, print_header, print_row
from benchmarks.inputs import load_ala2_reference
from engine.core.constants import ANGSTROM_PER_NM
from tests.support.browser import BrowserTab, launch_chromium
from tests.support.servers import Server, serve_explorer

WATER_COUNT = 3_000
WATER_COORDINATE_RANGE_NM = (2, 9)
FITTED_FILE_SIZE = 2 * 10**9
UPLOADED_FILE_SIZE = 300 * 10**6
LARGE_FRAME_COUNT = 100_000
CLICK_COUNT = 20
LASSO_MAX_PSI_DEGREES = {"first": 175, "second": 100}


def write_solvated_trajectory(frames: md.Trajectory, path: Path, file_size: int) -> Path:
    """The peptide among fixed waters, which only add to the file's size. Returns the path of the topology."""
    water_topology = md.Topology()
    chain = water_topology.add_chain()
    for _ in range(WATER_COUNT):
        residue = water_topology.add_residue("HOH", chain)
        for name, element in (("O", md.element.oxygen), ("H1", md.element.hydrogen), ("H2", md.element.hydrogen)):
            water_topology.add_atom(name, element, residue)
    water_positions = np.random.default_rng(0).uniform(*WATER_COORDINATE_RANGE_NM, (water_topology.n_atoms, 3))
    frame = frames[0].stack(md.Trajectory(water_positions, water_topology))
    topology_path = path.with_suffix(".gro")
    frame.save(str(topology_path))
    with md.formats.DCDTrajectoryFile(str(path), "w") as file:
        for frame_index in range(file_size // frame.xyz.nbytes):
            frame.xyz[0, : frames.n_atoms] = frames.xyz[frame_index % len(frames)]
            file.write(ANGSTROM_PER_NM * frame.xyz)
    return topology_path


def report_large_file_fit(frames: md.Trajectory, trajectory_path: Path) -> None:
    topology_path = write_solvated_trajectory(frames, trajectory_path, FITTED_FILE_SIZE)
    arguments = ["fit", trajectory_path, "--top", topology_path, "--out", trajectory_path.with_suffix(".grain")]
    with measure_time() as timing:
        process = subprocess.Popen([*GRAINSCOPE_COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"The fit ended with the wait status {status}."
    print_row(f"fit a {FITTED_FILE_SIZE / 1e9:g} GB trajectory", timing.seconds, usage.ru_maxrss // 1000)


def report_large_fit(frames: md.Trajectory, run_path: Path) -> None:
    samples = engine.fit(frames).sample(LARGE_FRAME_COUNT)
    with measure_time() as timing:
        engine.fit(samples, frames=LARGE_FRAME_COUNT, out=run_path)
    print_row(f"fit {LARGE_FRAME_COUNT:,} frames", timing.seconds, "")


def time_lasso(tab: BrowserTab, max_psi: float) -> float:
    previous_selection = tab.get_column("posterior.selected", "x")
    tab.draw_lasso("ramachandran-data", left=-175, right=-5, bottom=-110, top=max_psi)
    with measure_time() as timing:
        tab.wait_until(lambda: tab.get_column("posterior.selected", "x") != previous_selection)
    return timing.seconds


def report_interactions(tab: BrowserTab, server: Server, download_directory: Path) -> None:
    with measure_time() as timing:
        tab.skip_to_end()
    print_row("their bands on the page", timing.seconds, browser_metrics.measure_memory_mb(server.process))

    browser_metrics.install_click_timer(tab)
    latencies_ms = browser_metrics.measure_click_latencies(tab, CLICK_COUNT, np.random.default_rng(0))
    print_row("median click latency", np.median(latencies_ms) / 1000, "")

    tab.click_button("Lasso")
    tab.page.wait_for_timeout(500)
    for name, max_psi in LASSO_MAX_PSI_DEGREES.items():
        print_row(f"{name} lasso selection", time_lasso(tab, max_psi), "")
        tab.page.wait_for_timeout(1500)

    browser_metrics.install_long_task_observer(tab)
    with measure_time() as timing:
        saved_path = tab.download_file("Save run", download_directory)
    memory_mb = browser_metrics.measure_memory_mb(server.process)
    print_row(f"download the run of {saved_path.stat().st_size / 1e6:.0f} MB", timing.seconds, memory_mb)
    print_row("the browser's longest task meanwhile", browser_metrics.pop_max_task_duration(tab) / 1000, "")


def report_upload(tab: BrowserTab, server: Server, trajectory_path: Path, topology_path: Path) -> None:
    with measure_time() as timing:
        tab.upload_files(trajectory_path, topology_path)
        tab.wait_for_text(f"{trajectory_path.name}, {topology_path.name}")
        tab.click_button("Open")
        tab.wait_for_text("dropped atoms of HOH")
    memory_mb = browser_metrics.measure_memory_mb(server.process)
    print_row(f"upload {UPLOADED_FILE_SIZE / 1e6:g} MB, until it is shown", timing.seconds, memory_mb)


def main() -> None:
    frames = load_ala2_reference()
    print_header("Task", "Time (s)", "Memory (MB)")
    with tempfile.TemporaryDirectory() as directory:
        trajectory_path = Path(directory, "large.dcd")
        run_path = Path(directory, "samples.grain")
        report_large_file_fit(frames, trajectory_path)
        topology_path = write_solvated_trajectory(frames, trajectory_path, UPLOADED_FILE_SIZE)
        report_large_fit(frames, run_path)
        with launch_chromium() as browser, serve_explorer(run_path) as server:
            tab = BrowserTab(browser, server.url).wait_for_molecule()
            report_interactions(tab, server, Path(directory))
            report_upload(tab, server, trajectory_path, topology_path)


if __name__ == "__main__":
    main()
