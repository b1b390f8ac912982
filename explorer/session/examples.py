"""The examples that the page offers."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import engine
from engine.core.paths import get_topology_sidecar_path
from engine.core.settings import Options
from engine.data.examples import EXAMPLES as BUNDLED_DATASETS
from explorer.workers.request import FitRequest


@dataclass(frozen=True, kw_only=True)
class Example:
    title: str
    description: str
    options: Options
    """The keywords of `engine.train`, including `model`."""
    has_bundled_run: bool = False
    """Whether the fit is slow, so that the package includes its result."""


EXAMPLES = {
    "ala2": Example(
        title="Alanine dipeptide",
        description="Watch a free-energy surface grow, and click it.",
        options={"model": "adaptive", "frames": 200},
    ),
    "ala15": Example(
        title="Alanine-15",
        description="A helix that frays, from 600 frames.",
        options={"model": "adaptive"},
        has_bundled_run=True,
    ),
    "hairpin": Example(
        title="β-hairpin",
        description="Folds once in 16 ns: not converged.",
        options={"model": "adaptive"},
    ),
    "water": Example(
        title="Water",
        description="One bead for each molecule, and its potential.",
        options={"model": "liquid", "frames": 20},
        has_bundled_run=True,
    ),
    "ising": Example(
        title="Ising ring",
        description="Coarse spins, against the exact solution.",
        options={"model": "ising", "frames": 20},
        has_bundled_run=True,
    ),
    "double-well": Example(
        title="Double well",
        description="A generator learns from the energy alone.",
        options={"model": "potential"},
        has_bundled_run=True,
    ),
    "two-gaussians": Example(
        title="Two Gaussians",
        description="A mixture finds the mode that a random walk misses.",
        options={"model": "mixture"},
    ),
    "ala2-force-field": Example(
        title="Alanine dipeptide, without data",
        description="From one structure and a force field.",
        options={"model": "force-field", "rounds": 8},
        has_bundled_run=True,
    ),
    "krypton": Example(
        title="Krypton's viscosity (synthetic)",
        description="Calibrate against laboratories that disagree.",
        options={"model": "calibration", "property": "viscosity", "molar_mass": 83.798},
    ),
    "argon": Example(
        title="Argon's diffusion (simulated)",
        description="Calibrate against five simulation protocols.",
        options={"model": "calibration", "property": "diffusion", "molar_mass": 39.948},
    ),
}


def get_bundled_run_path(example_name: str) -> Path:
    return Path(str(files("grainscope_assets") / "runs" / f"{example_name}.grain"))


def create_example_request(example_name: str, overrides: Options | None = None) -> FitRequest:
    """The bundled run is replayed only if `overrides` changes no option."""
    example = EXAMPLES[example_name]
    options = {**example.options, **(overrides or {})}
    is_bundled_run = example.has_bundled_run and options == example.options
    system_name = example_name.removesuffix("-force-field")
    data: str | Path
    if system_name not in BUNDLED_DATASETS:
        # The model defines this system by its energy.
        data = system_name
    elif system_name == example_name:
        data = engine.example(system_name)
    else:
        data = get_topology_sidecar_path(engine.example(system_name))
    has_reference = "reference" in BUNDLED_DATASETS.get(system_name, ())
    return FitRequest(
        data=data,
        options=options,
        saved_run=get_bundled_run_path(example_name) if is_bundled_run else None,
        reference=engine.example(system_name, "reference") if has_reference else None,
        example_name=example_name,
    )
