"""A coarse-grained force field as an OpenMM system."""

import openmm

from engine.exporters.pair_table import create_table_distances
from engine.forcefields.potential import EQUILIBRIUM_COSINE, ThreeBodyTerm
from engine.models.protocols.beads import BeadModel

# Keeps the exponent of g(r) finite and negative at and beyond the three-body cutoff.
MIN_CUTOFF_GAP_NM = 1e-4


def create_bead_system(model: BeadModel, temperature: float | None = None) -> openmm.System:
    """`temperature` is that of the frames in K. It is needed if the model has none."""
    model = model.convert_to_molar_energy(temperature)
    forces = [_create_pair_force(model)]
    three_body = model.three_body_term
    if three_body.cutoff > 0 and three_body.prefactor != 0:
        forces.append(_create_three_body_force(three_body))

    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*model.mapping.mean_box)
    mass = model.mapping.get_molecular_mass()
    for _ in range(model.mapping.molecule_count):
        system.addParticle(mass)
        for force in forces:
            force.addParticle([])
    for force in forces:
        system.addForce(force)
    return system


def _create_pair_force(model: BeadModel) -> openmm.CustomNonbondedForce:
    distances = create_table_distances(model.form)
    min_distance = distances.min()
    table = openmm.Continuous1DFunction(model.compute_pair_potential(distances), min_distance, model.form.cutoff)
    force = openmm.CustomNonbondedForce(f"u(max(r, {min_distance}))")
    force.addTabulatedFunction("u", table)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(model.form.cutoff)
    return force


def _create_three_body_force(term: ThreeBodyTerm) -> openmm.CustomManyParticleForce:
    """The particle p1 is the center of the angle."""
    radial_factors = " * ".join(
        f"exp({term.decay_length} / min(distance(p1, {neighbor}) - {term.cutoff}, {-MIN_CUTOFF_GAP_NM}))"
        for neighbor in ("p2", "p3")
    )
    energy = f"{term.prefactor} * {radial_factors} * (cos(angle(p2, p1, p3)) - {EQUILIBRIUM_COSINE})^2"
    force = openmm.CustomManyParticleForce(3, energy)
    force.setPermutationMode(force.UniqueCentralParticle)
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(term.cutoff)
    return force
