"""Scores of a peptide ensemble's secondary structure, contacts and novelty. They use none of Grainscope's code."""

from dataclasses import dataclass

import mdtraj as md
import numpy as np
from numpy.typing import NDArray

from benchmarks import scores

MAX_STATISTICS_FRAME_COUNT = 4_000
MAX_GEOMETRY_FRAME_COUNT = 500
MAX_NEAREST_RMSD_FRAME_COUNT = 400
RESIDUE_BIN_COUNT = 12
MAX_CONTACT_DISTANCE_NM = 0.45
MAX_HYDROGEN_BOND_DISTANCE_NM = 0.25
MIN_SEQUENCE_SEPARATION = 3
HELIX_AND_STRAND_CODES = ("H", "E")


@dataclass(frozen=True)
class EnsembleStatistics:
    frames: md.Trajectory
    residue_counts: NDArray[np.floating]
    contact_probabilities: NDArray[np.floating]
    mean_hydrogen_bond_count: float
    secondary_structure_probabilities: NDArray[np.floating]
    """Of shape (residues, 2): helix and strand."""
    median_nearest_rmsd: float
    median_energy_kt: float


def compute_statistics(frames: md.Trajectory, training_frames: md.Trajectory) -> EnsembleStatistics:
    frames = scores.select_evenly_spaced(frames, MAX_STATISTICS_FRAME_COUNT)
    residue_distances, _ = md.compute_contacts(frames, scheme="closest-heavy", periodic=False)
    nearest_rmsds = scores.compute_nearest_rmsds(
        scores.select_evenly_spaced(frames, MAX_NEAREST_RMSD_FRAME_COUNT), training_frames, scores.HEAVY_ATOMS
    )
    energies = scores.compute_energies(scores.select_evenly_spaced(frames, MAX_GEOMETRY_FRAME_COUNT))
    return EnsembleStatistics(
        frames=frames,
        residue_counts=scores.compute_residue_counts(scores.compute_backbone_dihedrals(frames), RESIDUE_BIN_COUNT),
        contact_probabilities=np.mean(residue_distances < MAX_CONTACT_DISTANCE_NM, axis=0),
        mean_hydrogen_bond_count=_compute_mean_hydrogen_bond_count(frames),
        secondary_structure_probabilities=np.mean(md.compute_dssp(frames)[..., None] == HELIX_AND_STRAND_CODES, axis=0),
        median_nearest_rmsd=float(np.median(nearest_rmsds)),
        median_energy_kt=float(np.median(energies)) / scores.KT_KJ_PER_MOL,
    )


def compare_statistics(ensemble: EnsembleStatistics, reference: EnsembleStatistics) -> dict[str, float]:
    """docs/benchmarks.md defines the keys."""
    contact_errors = ensemble.contact_probabilities - reference.contact_probabilities
    structure_errors = ensemble.secondary_structure_probabilities - reference.secondary_structure_probabilities
    validated_frames = scores.select_evenly_spaced(ensemble.frames, MAX_GEOMETRY_FRAME_COUNT)
    return {
        "residue_js": scores.compute_js_divergence(ensemble.residue_counts, reference.residue_counts),
        "contact_rmse": float(np.linalg.norm(contact_errors) / np.sqrt(contact_errors.size)),
        "hbond_ratio": ensemble.mean_hydrogen_bond_count / reference.mean_hydrogen_bond_count,
        "dssp_mae": float(np.abs(structure_errors).sum() / len(structure_errors)),
        "nearest_ratio": ensemble.median_nearest_rmsd / reference.median_nearest_rmsd,
        "valid": scores.compute_valid_fraction(validated_frames, reference.frames),
        "rg_w1": scores.compute_gyration_radius_distance(ensemble.frames, reference.frames),
        "excess_kt": ensemble.median_energy_kt - reference.median_energy_kt,
    }


def _compute_mean_hydrogen_bond_count(frames: md.Trajectory) -> float:
    """Between a backbone carbonyl oxygen and a backbone amide hydrogen."""
    pairs = frames.topology.select_pairs("name O", "name H")
    residue_indices = np.array([atom.residue.index for atom in frames.topology.atoms])
    is_nonlocal = np.ptp(residue_indices[pairs], axis=1) >= MIN_SEQUENCE_SEPARATION
    distances = md.compute_distances(frames, pairs[is_nonlocal], periodic=False)
    return np.count_nonzero(distances < MAX_HYDROGEN_BOND_DISTANCE_NM) / len(frames)
