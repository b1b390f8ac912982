import mdtraj as md
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tests.support.datasets import load_input
from tests.support.input_files import (
    SKEWED_BOX,
    assert_same_geometry,
    assert_same_molecule,
    list_atoms,
    list_symbols,
    wrap_atoms,
    write_dump,
    write_gro,
    write_xyz,
)
from tests.support.molecules import wrap_into_box
from tests.support.structures import create_dimer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


def test_molecules_are_gathered_across_the_boundary(frames):
    pair = frames.stack(md.Trajectory(frames.xyz + 0.6, frames.topology))
    assert_same_molecule(load_input(wrap_into_box(pair, edge=4)), pair)


@given(seed=st.integers(0, 2**32), extension=st.sampled_from(["dump", "xyz"]), is_left_handed=st.booleans())
def test_cell_in_any_orientation_gives_whole_molecules(training, tmp_path_factory, seed, extension, is_left_handed):
    frames = training[:10]
    path = tmp_path_factory.mktemp("cell") / f"run.{extension}"
    box = SKEWED_BOX[:: -1 if is_left_handed else 1] @ Rotation.random(rng=seed).as_matrix()
    positions = wrap_atoms(frames.xyz, box, seed)
    if extension == "dump":
        write_dump(path, 10 * positions, "abc origin pp pp pp" + "".join(f"\n{x} {y} {z} 0" for x, y, z in 10 * box))
    else:
        comment = f'Properties=species:S:1:id:I:1:pos:R:3 Lattice="{" ".join(map(str, 10 * box.ravel()))}" pbc="T T T"'
        write_xyz(path, list_symbols(frames), positions, comment, "{0} 7 {1:.4f} {2:.4f} {3:.4f}\n")
    dataset = load_input(path, frames.topology)
    assert_same_molecule(dataset, frames)
    np.testing.assert_allclose(md.compute_phi(dataset.frames)[1], md.compute_phi(frames)[1], atol=1e-3)


@pytest.mark.parametrize("edge", [1.0, 1.2])
def test_stale_box_leaves_positions_unchanged(chain, tmp_path, edge):
    structure = chain.xyz[0] - chain.xyz[0].mean(axis=0)
    structure = structure @ np.linalg.svd(structure)[2].T
    offset = next(
        distance
        for distance in np.arange(0.5, 2, 0.02)
        if np.linalg.norm(structure[:, None] - structure - [0, distance, 0], axis=2).min() > 0.25
    )
    positions = np.vstack([structure, structure + np.array([0, offset, 0])]) @ Rotation.random(12, rng=0).as_matrix()
    path = write_gro(tmp_path / "fitted.gro", 2 * list_atoms(chain), positions, edge * 2 * offset)
    np.testing.assert_allclose(load_input(path).frames.xyz, positions, atol=1e-3)


def test_selected_fragments_keep_their_separation(chain, tmp_path):
    selection = "resid 0 1 15 16"
    edge = 3.2 + np.ptp(chain.xyz, axis=1).max() / 2
    path = write_gro(tmp_path / "chain.gro", list_atoms(chain), wrap_atoms(chain.xyz, edge * np.eye(3)), edge)
    assert_same_geometry(load_input(path, select=selection), chain.atom_slice(chain.topology.select(selection)))


def test_no_pbc_disables_gathering(frames, tmp_path):
    dimer = create_dimer(frames, 3.0)
    path = write_gro(tmp_path / "apart.gro", list_atoms(dimer), dimer.xyz, 4.2)
    assert_same_geometry(load_input(path, no_pbc=True), dimer)
    assert np.ptp(load_input(path).frames.xyz[..., 0]) < 2.5
