"""Comparing two runs field by field, independently of the codec that saves them."""

from dataclasses import fields, is_dataclass

import mdtraj as md
import numpy as np


def assert_same_run(actual, expected, path="run"):
    if is_dataclass(expected):
        assert type(actual) is type(expected), path
        for field in fields(expected):
            # A user's function and the paths of force fields are deliberately not saved.
            if not field.metadata.get("is_transient"):
                assert_same_run(getattr(actual, field.name), getattr(expected, field.name), f"{path}.{field.name}")
    elif isinstance(expected, md.Trajectory):
        for name in ("xyz", "topology", "unitcell_lengths", "unitcell_angles"):
            assert_same_run(getattr(actual, name), getattr(expected, name), f"{path}.{name}")
    elif isinstance(expected, md.Topology):
        assert describe_topology(actual) == describe_topology(expected), path
    elif isinstance(expected, tuple):
        assert (type(actual), len(actual)) == (tuple, len(expected)), path
        for index, items in enumerate(zip(actual, expected, strict=True)):
            assert_same_run(*items, f"{path}[{index}]")
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(actual, expected, err_msg=path, strict=True)
    else:
        np.testing.assert_equal(actual, expected, err_msg=path)


def describe_topology(topology):
    atoms = [
        (str(atom), atom.element.symbol, atom.element.mass, atom.residue.index, atom.residue.segment_id)
        for atom in topology.atoms
    ]
    chains = [(chain.chain_id, chain.n_residues) for chain in topology.chains]
    return atoms, chains, [(first.index, second.index) for first, second in topology.bonds]
