"""A cubic box of SPC/E water, and its structural distribution functions."""

import mdtraj as md
import numpy as np
from scipy.spatial.transform import Rotation

from engine.core.types import Array, Bins, Summary
from engine.forcefields.configurations import sample_lattice_positions
from engine.forcefields.mapping import BeadMapping
from engine.observables.axes import compute_bin_centers
from engine.observables.distribution_functions import compute_angular_distribution, compute_radial_distribution
from engine.simulation.dynamics import DynamicsParameters

MOLECULE_COUNT = 100
BOX_LENGTH_NM = 1.4546
BOND_LENGTH_NM = 0.1
BOND_ANGLE = np.radians(109.47)
WATER_DYNAMICS = DynamicsParameters(
    force_field=("spce.xml",),
    temperature_k=300.0,
    hydrogen_mass_da=None,
    step_ps=0.002,
    equilibration_ps=40.0,
    frame_interval_ps=2.0,
    pme_cutoff_nm=0.72,
)
RDF_BINS = (0.0, 0.725, 145)
ADF_BINS = (0.0, 180.0, 45)
CURVE_DECIMAL_COUNT = 6


def build_water_box() -> md.Trajectory:
    """Randomly oriented molecules on a cubic lattice. The result is the same on every call."""
    topology = md.Topology()
    chain = topology.add_chain()
    for residue_number in range(1, MOLECULE_COUNT + 1):
        residue = topology.add_residue("HOH", chain, resSeq=residue_number)
        oxygen = topology.add_atom("O", md.element.oxygen, residue)
        for name in ("H1", "H2"):
            topology.add_bond(oxygen, topology.add_atom(name, md.element.hydrogen, residue))

    rng = np.random.default_rng(0)
    oxygen_positions = sample_lattice_positions(MOLECULE_COUNT, BOX_LENGTH_NM, rng)
    atom_offsets = BOND_LENGTH_NM * np.array([[0, 0, 0], [1, 0, 0], [np.cos(BOND_ANGLE), np.sin(BOND_ANGLE), 0]])
    positions = oxygen_positions[:, None] + atom_offsets @ Rotation.random(MOLECULE_COUNT, rng=rng).as_matrix()
    return md.Trajectory(
        positions.reshape(1, -1, 3), topology, unitcell_lengths=[[BOX_LENGTH_NM] * 3], unitcell_angles=[[90.0] * 3]
    )


def compute_reference_curves(trajectory: md.Trajectory) -> Summary:
    """The radial and angular distribution functions of the centers of mass, for `simulate`'s record."""
    mapping = BeadMapping(trajectory)
    rdfs = compute_radial_distribution(mapping.centers, mapping.boxes, RDF_BINS, mapping.molecule_count - 1)
    adfs = compute_angular_distribution(mapping.centers, mapping.boxes, ADF_BINS)
    return {"rdf": _encode_mean_curve(rdfs, RDF_BINS), "adf": _encode_mean_curve(adfs, ADF_BINS)}


def _encode_mean_curve(frame_values: Array, bins: Bins) -> Summary:
    return {
        "position": compute_bin_centers(bins).round(CURVE_DECIMAL_COUNT).tolist(),
        "value": frame_values.mean(axis=0).round(CURVE_DECIMAL_COUNT).tolist(),
    }
