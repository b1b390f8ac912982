"""Fitted encoders, each with frames and their expected encodings, shared by the tests of all exporters."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import mdtraj as md
import numpy as np
import torch

import engine
from tests.support.examples import load_example_frames
from tests.support.input_files import wrap_atoms

ION_COUNT = 3
BOXES = {"cubic": 2.6 * np.eye(3), "triclinic": np.array([[3.0, 0, 0], [0, 3, 0], [1.5, 1.5, 2.1]])}
MOLECULE_CASES = {
    "few dihedrals": ("ala2", {}),
    "many dihedrals": ("ala15", {}),
    "distances": ("ala2", {"coordinates": "cartesian", "dimensions": 3}),
}


class EncoderCase(NamedTuple):
    run: engine.Run
    positions: np.ndarray
    """Of all atoms of the input, including the ions."""
    expected: np.ndarray


def prepend_ions(frames):
    """A fit drops the ions, so the index of every other atom differs between the model and its input."""
    topology = md.Topology()
    chain = topology.add_chain()
    for _ in range(ION_COUNT):
        topology.add_atom("NA", md.element.sodium, topology.add_residue("NA", chain))
    positions = np.random.default_rng(0).random((len(frames), ION_COUNT, 3)) + 3
    return md.Trajectory(positions, topology).stack(frames)


def create_periodic_frames(box, *, first_frame, frame_count):
    """Three dipeptides, each at a random position in the box and wrapped into it."""
    source = load_example_frames("ala2", "training")
    first, second, third = molecules = [source[first_frame + 100 * index :][:frame_count] for index in range(3)]
    frames = first.stack(second).stack(third)
    frames.xyz = np.hstack([wrap_atoms(each.xyz, box, seed) for seed, each in enumerate(molecules, first_frame)])
    frames = prepend_ions(frames)
    frames.unitcell_vectors = np.tile(box, (frame_count, 1, 1))
    return frames


@cache
def fit_molecule_case(name):
    system, options = MOLECULE_CASES[name]
    frames = prepend_ions(load_example_frames(system, "training")[:120])
    run = engine.fit(frames, model="vae", epochs=60, **options)
    assert run.data.frames.n_atoms == frames.n_atoms - ION_COUNT
    return EncoderCase(run, frames.xyz[:12], run.encode(run.data.frames[:12]))


@cache
def fit_periodic_case(box_name):
    """The run is loaded from a file, and the positions are not among its training frames."""
    frames = create_periodic_frames(BOXES[box_name], first_frame=0, frame_count=60)
    with TemporaryDirectory() as directory:
        path = Path(directory, "fit.grain")
        engine.fit(frames, model="vae", epochs=20, out=path)
        run = engine.load(path)
    np.testing.assert_allclose(run.encode(frames), run.model.training_points, atol=1e-3)
    held_out_frames = create_periodic_frames(BOXES[box_name], first_frame=500, frame_count=10)
    expected = run.encode(held_out_frames)
    assert expected.std(axis=0).min() > 0.05
    return EncoderCase(run, held_out_frames.xyz, expected)


@cache
def fit_published_case():
    run = engine.fit(engine.example("ala2"), model="vae", preset="published", frames=64, epochs=30)
    return EncoderCase(run, run.data.frames.xyz, run.encode(run.data.frames))


def load_exported_module(run, directory):
    run.export("torchscript", directory / "cv.pt")
    return torch.jit.load(directory / "cv.pt")
