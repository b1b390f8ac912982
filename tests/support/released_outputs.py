"""What a run gives, independently of how it is stored.

`python -m tests.support.released_outputs RUN...` records it beside each file. Record a file once,
with the release that wrote it.
"""

import sys
from pathlib import Path

import numpy as np

import engine

SAMPLE_COUNT = 3


def compute_outputs(run):
    samples = run.sample(SAMPLE_COUNT, seed=1)
    outputs = {"sample": getattr(samples, "xyz", samples)}
    for observable in run.observables:
        band = run.bands(observable)
        for name in ("estimate", "lower", "upper", "observed"):
            if getattr(band, name) is not None:
                outputs[f"bands {observable} {name}"] = getattr(band, name)
    # Replay shows earlier steps, whose arrays the last step does not use.
    for step in sorted({0, len(run.history) // 2, len(run.history) - 1}):
        step_outputs = compute_step_outputs(run.with_history(run.history[: step + 1]))
        outputs |= {f"step {step} {name}": values for name, values in step_outputs.items()}
    return outputs


def compute_step_outputs(run):
    model_name = run.model_name
    if model_name in ("adaptive", "vae", "force-field"):
        points = run.encode(run.data.frames[:SAMPLE_COUNT])
        outputs = {"encode": points, "decode": run.decode(points).xyz, "free energy": run.free_energy(points)}
        outputs["bond error"] = run.geometry(run.decode(points, draws=1))["bond_error"]
        if model_name == "adaptive":
            planes = ("prior_plane", "posterior_plane", "gain_map")
            outputs |= {name: getattr(run.history[-1], name)[::4, ::4] for name in planes}
        return outputs
    if model_name == "liquid":
        beads = run.sample_beads(1, seed=1)
        return {"pair potential": run.pair_potential(np.linspace(0.26, 0.6, 30)), "energy": run.energy(beads)}
    if model_name == "ising":
        coarse = run.encode(run.data.values[0, :SAMPLE_COUNT], seed=1)
        return {"encode": coarse, "decode": run.decode(coarse, seed=1)}
    if model_name == "calibration":
        return {"measurements": run.data.values}
    samples = run.sample(SAMPLE_COUNT, seed=1)
    if model_name == "potential":
        return {"sample": samples, "encode": run.encode(samples)}
    return {"sample": samples, "energies": run.history[-1].sample.energies[:SAMPLE_COUNT]}


def get_record_path(run_path):
    return run_path.with_suffix(".npz")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        outputs = compute_outputs(engine.load(path))
        np.savez_compressed(get_record_path(path), **{name: np.float32(values) for name, values in outputs.items()})
