"""The bundled trajectories, loaded by mdtraj and so independently of the engine's readers."""

import mdtraj as md

import engine
from engine.core.paths import get_topology_sidecar_path


def load_example_frames(system, part):
    path = engine.example(system, part)
    return md.load(path, top=get_topology_sidecar_path(path))
