"""Scores of generated structures against a reference ensemble. They use none of Grainscope's code."""

import math

import mdtraj as md
import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app
from scipy import sparse, spatial, stats

KT_KJ_PER_MOL = 0.0083144626 * 330
HEAVY_ATOMS = "not element H"
MAX_BOND_ERROR_NM = 0.015
CLASH_DISTANCE_NM = 0.12
RAMACHANDRAN_BIN_COUNT = 24
MAX_VALIDATED_FRAME_COUNT = 2_000
MAX_ENERGY_FRAME_COUNT = 5_000
# The columns of the α carbon in mdtraj's atom indices of φ (C, N, CA, C) and of ψ (N, CA, C, N).
PHI_ALPHA_CARBON_COLUMN = 2
PSI_ALPHA_CARBON_COLUMN = 1


def compute_scores(samples: md.Trajectory, reference: md.Trajectory) -> dict[str, float]:
    """The structural scores, and the median potential energy above that of the reference."""
    excess_energy = float(np.median(compute_energies(samples)) - np.median(compute_energies(reference)))
    return compute_structural_scores(samples, reference) | {"excess_kt": excess_energy / KT_KJ_PER_MOL}


def compute_structural_scores(samples: md.Trajectory, reference: md.Trajectory) -> dict[str, float]:
    """docs/benchmarks.md defines the keys."""
    sample_counts = _compute_ramachandran_counts(samples)
    reference_counts = _compute_ramachandran_counts(reference)
    return {
        "rama_js": compute_js_divergence(sample_counts, reference_counts),
        "rg_w1": compute_gyration_radius_distance(samples, reference),
        "valid": compute_valid_fraction(samples, reference),
    }


def compute_gyration_radius_distance(samples: md.Trajectory, reference: md.Trajectory) -> float:
    """The Wasserstein-1 distance between the radii of gyration, in standard deviations of the reference."""
    reference_radii = _compute_gyration_radii(reference)
    return stats.wasserstein_distance(_compute_gyration_radii(samples), reference_radii) / reference_radii.std()


def compute_valid_fraction(samples: md.Trajectory, reference: md.Trajectory) -> float:
    """A valid structure has every bond near its mean length, and no clash of atoms three or more bonds apart."""
    samples = _subsample_frames(samples, MAX_VALIDATED_FRAME_COUNT)
    bonds = np.array([(first.index, second.index) for first, second in reference.topology.bonds])
    mean_lengths = md.compute_distances(reference, bonds, periodic=False).mean(axis=0)
    bond_errors = np.abs(md.compute_distances(samples, bonds, periodic=False) - mean_lengths)
    has_valid_bonds = (bond_errors < MAX_BOND_ERROR_NM).all(axis=1)

    adjacency = sparse.csr_array((np.ones(len(bonds)), bonds.T), shape=(samples.n_atoms, samples.n_atoms))
    adjacency = adjacency + adjacency.T
    is_within_two_bonds = (adjacency + adjacency @ adjacency).toarray() > 0
    close_pairs = (spatial.KDTree(each).query_pairs(CLASH_DISTANCE_NM, output_type="ndarray") for each in samples.xyz)
    has_no_clash = [is_within_two_bonds[tuple(pairs.T)].all() for pairs in close_pairs]
    return float(np.mean(has_valid_bonds & has_no_clash))


def compute_energies(frames: md.Trajectory) -> NDArray[np.floating]:
    """In kJ/mol, under AMBER ff96 with OBC implicit solvent. A long trajectory is subsampled."""
    system = app.ForceField("amber96.xml", "amber96_obc.xml").createSystem(frames.topology.to_openmm())
    context = openmm.Context(system, openmm.VerletIntegrator(1), openmm.Platform.getPlatformByName("Reference"))
    energies = []
    for positions in _subsample_frames(frames, MAX_ENERGY_FRAME_COUNT).xyz:
        context.setPositions(positions)
        energies.append(context.getState(getEnergy=True).getPotentialEnergy() / openmm.unit.kilojoule_per_mole)
    return np.nan_to_num(energies, nan=np.inf)


def compute_nearest_rmsds(
    frames: md.Trajectory, training_frames: md.Trajectory, selection: str = "backbone"
) -> NDArray[np.floating]:
    """Each frame's RMSD from the nearest training frame over the atoms of `selection`, in nm."""
    atom_indices = frames.topology.select(selection)
    targets = training_frames.atom_slice(atom_indices)
    return np.array([md.rmsd(targets, frame, parallel=False).min() for frame in frames.atom_slice(atom_indices)])


def compute_backbone_dihedrals(frames: md.Trajectory) -> NDArray[np.floating]:
    """(φ, ψ) in radians, of shape (residues, frames, 2), for the residues that have both dihedrals."""
    phi_atoms, phi = md.compute_phi(frames, periodic=False)
    psi_atoms, psi = md.compute_psi(frames, periodic=False)
    phi_carbons = phi_atoms[:, PHI_ALPHA_CARBON_COLUMN]
    psi_carbons = psi_atoms[:, PSI_ALPHA_CARBON_COLUMN]
    return np.stack([phi.T[np.isin(phi_carbons, psi_carbons)], psi.T[np.isin(psi_carbons, phi_carbons)]], axis=-1)


def list_backbone_residue_labels(topology: md.Topology) -> list[str]:
    """Such as ALA2, for the residues of `compute_backbone_dihedrals`."""
    phi_carbons = md.geometry.indices_phi(topology)[:, PHI_ALPHA_CARBON_COLUMN]
    psi_carbons = md.geometry.indices_psi(topology)[:, PSI_ALPHA_CARBON_COLUMN]
    return [str(topology.atom(index).residue) for index in np.intersect1d(phi_carbons, psi_carbons)]


def compute_residue_counts(dihedrals: NDArray[np.floating], bin_count: int) -> NDArray[np.floating]:
    """Each residue's histogram of `compute_backbone_dihedrals`, of shape (residues, bin_count²)."""
    edges = np.linspace(-np.pi, np.pi, bin_count + 1)
    return np.array([np.histogramdd(pairs, bins=(edges, edges))[0].ravel() for pairs in dihedrals])


def compute_js_divergence(counts: NDArray[np.floating], reference_counts: NDArray[np.floating]) -> float:
    """The Jensen–Shannon divergence along the last axis, in bits, averaged over any other axes."""
    return float(np.mean(spatial.distance.jensenshannon(counts, reference_counts, base=2, axis=-1) ** 2))


def select_evenly_spaced(frames: md.Trajectory, max_frame_count: int) -> md.Trajectory:
    """Includes the first and the last frame."""
    return frames[np.linspace(0, len(frames) - 1, min(len(frames), max_frame_count)).astype(int)]


def _subsample_frames(frames: md.Trajectory, max_frame_count: int) -> md.Trajectory:
    return frames[:: math.ceil(len(frames) / max_frame_count)]


def _compute_gyration_radii(frames: md.Trajectory) -> NDArray[np.floating]:
    inertia_traces = np.trace(md.compute_inertia_tensor(frames), axis1=1, axis2=2)
    return np.sqrt(inertia_traces / (2 * sum(atom.element.mass for atom in frames.topology.atoms)))


def _compute_ramachandran_counts(frames: md.Trajectory) -> NDArray[np.floating]:
    """Flattened, and pooled over the residues that have both dihedrals."""
    return compute_residue_counts(compute_backbone_dihedrals(frames), RAMACHANDRAN_BIN_COUNT).sum(axis=0)
