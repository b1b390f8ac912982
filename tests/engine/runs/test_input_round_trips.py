"""What the loader perceives reaches a run, its file, its samples and `encode`."""

import pickle

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.data.writers.frames import EXTENSIONS_WITH_TOPOLOGY, EXTENSIONS_WITHOUT_TOPOLOGY
from engine.geometry.bond_graph import get_bond_pairs, get_heavy_atom_mask
from engine.observables.backbone import Phi
from engine.observables.evaluator import ObservableCatalog
from engine.observables.measured_dataset import MeasuredDataset
from engine.observables.shape import RadiusOfGyration
from tests.support.datasets import load_input
from tests.support.examples import load_example_frames
from tests.support.input_files import (
    assert_same_geometry,
    assert_same_molecule,
    list_atoms,
    list_masses,
    wrap_atoms,
    write_gro,
    write_lammps_data,
    write_pdb,
    write_psf,
)
from tests.support.structures import create_dimer, repartition_masses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")


@pytest.mark.parametrize("extension", EXTENSIONS_WITH_TOPOLOGY + EXTENSIONS_WITHOUT_TOPOLOGY)
def test_samples_are_read_back_in_every_format(run, tmp_path, extension):
    samples = run.sample(12, out=tmp_path / f"new{extension}")
    assert_same_molecule(load_input(tmp_path / f"new{extension}"), samples)


@pytest.mark.parametrize("extension", ["xtc", "mdcrd"])
def test_encode_accepts_frames_with_or_without_solvent(frames, tmp_path, extension):
    water = load_example_frames("water", "training")[:24]
    solvated = frames.stack(md.Trajectory(water.xyz + 5, water.topology))
    run = engine.fit(solvated, max_kernels=1)
    for source in (solvated, frames):
        source.save(str(tmp_path / f"frames.{extension}"))
        np.testing.assert_allclose(run.encode(tmp_path / f"frames.{extension}"), run.encode(frames), atol=0.02)


def test_encode_keeps_no_pbc(frames, tmp_path):
    dimer = create_dimer(frames, 3.0)
    path = write_gro(tmp_path / "apart.gro", list_atoms(dimer), dimer.xyz, 4.2)
    run = engine.fit(path, no_pbc=True, max_kernels=1)
    assert_same_geometry(run.data, dimer)
    np.testing.assert_allclose(run.encode(path), run.encode(dimer), atol=0.02)


@pytest.mark.parametrize("extension", ["psf", "data"])
def test_run_file_keeps_united_atom_masses(frames, tmp_path, extension):
    is_heavy = get_heavy_atom_mask(frames.topology)
    masses = repartition_masses(frames, 0.0)[is_heavy].round(3)
    united = frames.atom_slice(np.flatnonzero(is_heavy))
    write_psf(tmp_path / "united.psf", list_atoms(united), masses, get_bond_pairs(united.topology))
    write_lammps_data(tmp_path / "united.data", united, masses)
    engine.fit(united.xyz, top=tmp_path / f"united.{extension}", max_kernels=1, out=tmp_path / "fit")
    dataset = pickle.loads(pickle.dumps(engine.load(tmp_path / "fit"))).data
    assert_same_molecule(dataset, united)
    np.testing.assert_allclose(list_masses(dataset.frames), masses, atol=2e-3)
    centered = united.xyz - np.average(united.xyz, axis=1, weights=masses)[:, None]
    expected = np.sqrt(np.average((centered**2).sum(axis=2), axis=1, weights=masses))
    np.testing.assert_allclose(RadiusOfGyration(dataset.frames[0]).compute_values(dataset.frames), expected, rtol=1e-4)


@pytest.mark.parametrize("extension", ["pdb", "psf"])
def test_run_file_keeps_insertion_codes(chain, tmp_path, extension):
    labels = {6: "5A", 7: "5B"}
    atoms = [(labels.get(number, number), residue, name) for number, residue, name in list_atoms(chain)]
    write_pdb(tmp_path / "top.pdb", atoms, chain.xyz[:1])
    write_psf(tmp_path / "top.psf", atoms, list_masses(chain), get_bond_pairs(chain.topology))
    engine.fit(chain.xyz, top=tmp_path / f"top.{extension}", max_kernels=1, out=tmp_path / "fit")
    run = pickle.loads(pickle.dumps(engine.load(tmp_path / "fit")))
    measured = MeasuredDataset(run.data, ObservableCatalog(run.data.frames[0]))
    expected, _ = np.histogram(np.degrees(md.compute_phi(chain)[1][:, 4]), 36, (-180, 180), density=True)
    np.testing.assert_allclose(measured.compute_density(measured.create_histogram("phi", residue="ALA5A")), expected)
    run.sample(10, out=tmp_path / "new.pdb")
    assert "ALA5B" in Phi(load_input(tmp_path / "new.pdb").frames[0]).residue_labels


@pytest.mark.parametrize("source", ["selection", "trace", "martini"])
@pytest.mark.parametrize("coordinates", ["internal", "cartesian"])
def test_bead_model_samples_keep_their_bond_lengths(tmp_path, source, coordinates):
    chain = load_example_frames("ala15", "training")[::6]
    beads = chain.atom_slice(chain.topology.select("name CA CB" if source == "martini" else "name CA"))
    atoms = list_atoms(beads)
    positions = beads.xyz.copy()
    select = None
    if source == "selection":
        atoms = list_atoms(chain)
        positions = chain.xyz
        select = "name CA"
    elif source == "martini":
        atoms = [(number, residue, {"CA": "BB", "CB": "SC1"}[name]) for number, residue, name in atoms]
        positions[:, 1::2] += positions[:, 1::2] - positions[:, ::2]
    run = engine.fit(
        write_gro(tmp_path / "beads.gro", atoms, wrap_atoms(positions, 7 * np.eye(3)), 7),
        select=select,
        max_kernels=2,
        coordinates=coordinates,
    )
    topology = run.data.frames.topology
    backbone = np.arange(0, topology.n_atoms, 2 if source == "martini" else 1)
    assert (len(backbone), topology.n_bonds) == (15, topology.n_atoms - 1)
    samples = run.sample(300)
    lengths = np.linalg.norm(np.diff(samples.xyz[:, backbone], axis=1), axis=2)
    assert 0.34 < lengths.min() < lengths.max() < 0.43
    assert 0 < run.geometry(samples)["bond_error"].max() < 0.04


def test_html_representation_escapes_file_names(training, tmp_path):
    training[:20].save(str(tmp_path / "<b>.pdb"))
    assert "&lt;b&gt;.pdb" in engine.fit(tmp_path / "<b>.pdb")._repr_html_()
