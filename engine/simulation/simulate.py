"""Simulating a built-in system, and recording its settings beside the output."""

import json

import mdtraj as md

from engine.core.atomic import write_text
from engine.core.errors import InputError, require_between, require_choice, require_seed
from engine.core.paths import get_record_sidecar_path
from engine.core.types import Array, FilePath, Progress, Summary, ignore_progress
from engine.simulation.platforms import require_platform
from engine.simulation.systems import SYSTEMS, SimulationRequest, TableColumns


def simulate(
    system: str,
    *,
    frames: int | None = None,
    seed: int = 0,
    platform: str | None = None,
    out: FilePath | None = None,
    progress: Progress = ignore_progress,
) -> md.Trajectory | Array | TableColumns:
    """Simulate a built-in system.

    Parameters
    ----------
    system : {"ala2", "ala15", "hairpin", "water", "ising", "argon", "krypton"}
        - ``"ala2"``: alanine dipeptide in implicit solvent at 330 K, with a frame every 5 ps.
        - ``"ala15"``: a capped chain of 15 alanines in implicit solvent, by replica exchange from 330 to 520 K.
          The frames are those at 330 K, every 2 ps.
        - ``"hairpin"``: a capped peptide of eight residues that folds into a β-hairpin, in implicit solvent at
          330 K, with a frame every 20 ps.
        - ``"water"``: 100 SPC/E molecules at 300 K, with a frame every 2 ps.
        - ``"ising"``: exact, independent configurations of a ring of 64 spins, at 41 fields from −4 to 4.
        - ``"argon"``: self-diffusion coefficients from molecular dynamics, for five setups at six states.
        - ``"krypton"``: synthetic viscosities of six groups, from Chapman-Enskog theory with noise.
    frames : int, optional
        The number of frames: by default 500 for ala2, 300 for ala15, and 20 for hairpin and water. For ising it
        counts the configurations per field (20), for argon the frames of 10 ps per simulation (20), and for krypton
        the temperatures per group (9).
    seed : int, default 0
        The same seed gives the same result, unless `platform` is given.
    platform : str, optional
        The OpenMM platform for ala2, ala15, hairpin or water, such as ``"CUDA"`` or ``"OpenCL"``. By default, the
        simulation runs on one thread of the CPU.
    out : str or path, optional
        Where to save the result: a trajectory file for molecules, a .npy file for ising, and a .csv file for argon
        and krypton. The settings are saved beside it, with .json appended to its name.
    progress : callable, optional
        Called with the task's name, the completed count and the total count.

    Returns
    -------
    mdtraj.Trajectory or numpy.ndarray or dict of str to numpy.ndarray
        A trajectory for molecules, spins of shape (fields, frames, sites) for ising, and the columns of a table for
        argon and krypton.

    Raises
    ------
    InputError
        If `system` is unknown, `frames` or `seed` is out of range, `platform` is unavailable or does not apply to
        `system`, or `out` cannot be written. The arguments are checked before the simulation starts.

    Examples
    --------
    >>> trajectory = engine.simulate("ala2", frames=100, seed=1, out="ala2.xtc")
    """
    require_choice("system", system, SYSTEMS)
    built_in_system = SYSTEMS[system]
    frame_count = built_in_system.default_frame_count if frames is None else frames
    require_between("`frames`", frame_count, 1, built_in_system.max_frame_count)
    require_seed(seed)
    if platform is not None:
        if not built_in_system.supports_platform:
            supported_names = ", ".join(name for name, candidate in SYSTEMS.items() if candidate.supports_platform)
            raise InputError(f"`platform` does not apply to {system}, only to {supported_names}.")
        require_platform(platform)
    output_path = None if out is None else built_in_system.output_format.check_path(out)
    result = built_in_system.generate_data(SimulationRequest(frame_count, seed, platform, progress), output_path)
    if output_path is not None:
        record: Summary = {"system": system, "frames": frame_count, "seed": seed, **result.record}
        write_text(get_record_sidecar_path(output_path), _format_record(record))
    return result.data


def _format_record(record: Summary) -> str:
    """JSON with one top-level key per line."""
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in record.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"
