"""The encoder as OpenMM's built-in custom forces, which run on every platform and need no plugin."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import openmm

from engine.core.errors import InputError
from engine.core.types import Array
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.models.protocols.encoder import MolecularEncoderModel

# Each inner variable costs a pass over the system. Up to this count, one per dihedral is cheaper than one per unit.
MAX_INDIVIDUAL_DIHEDRAL_COUNT = 8
MAX_INNER_VARIABLE_COUNT = 32
"""The limit of `openmm.CustomCVForce`."""


class ScalarNetwork(NamedTuple):
    """One variable, z = output_weights · tanh(x hidden_weights + hidden_biases) + shortcut · x + output_bias."""

    hidden_weights: Array
    hidden_biases: Array
    output_weights: Array
    shortcut: Array
    output_bias: float

    @property
    def sum_weights(self) -> Array:
        """A row of weights on the descriptors x for each hidden unit, and a last one for the shortcut."""
        return np.column_stack([self.hidden_weights, self.shortcut]).T


def create_variable_forces(model: MolecularEncoderModel) -> list[openmm.CustomCVForce]:
    """For each collective variable, a force whose energy is its value. Atoms are indexed as in the input."""
    descriptors = model.encoder.descriptors
    network = model.encoder.build_shallow_mean_network("OpenMM")
    hidden_weights, output_weights, shortcut = network.matrices
    hidden_biases, output_biases = network.biases
    atoms = model.dataset.input_atom_indices[descriptors.atoms]
    forces = []
    for index, output_bias in enumerate(output_biases):
        scalar_network = ScalarNetwork(
            hidden_weights=hidden_weights,
            hidden_biases=hidden_biases,
            output_weights=output_weights[:, index],
            shortcut=shortcut[:, index],
            output_bias=output_bias,
        )
        forces.append(_create_variable_force(scalar_network, descriptors, atoms))
    return forces


def _create_variable_force(network: ScalarNetwork, descriptors: Descriptors, atoms: Array) -> openmm.CustomCVForce:
    if descriptors.kind == DescriptorKind.DIHEDRALS:
        if _is_separable(network):
            return _create_separable_force(network, atoms)
        if len(atoms) <= MAX_INDIVIDUAL_DIHEDRAL_COUNT:
            return _create_force_from_dihedrals(network, atoms)
    return _create_force_from_sums(network, descriptors, atoms)


def _is_separable(network: ScalarNetwork) -> bool:
    """Whether each hidden unit reads at most one dihedral, as in the encoder of `learn`."""
    cosine_weights, sine_weights = np.split(network.hidden_weights, 2)
    is_connected = (cosine_weights != 0) | (sine_weights != 0)
    return bool((is_connected.sum(axis=0) <= 1).all())


def _create_separable_force(network: ScalarNetwork, quartets: Array) -> openmm.CustomCVForce:
    """A single inner variable, with one term for each hidden unit and for each dihedral's shortcut."""
    terms = _create_torsion_force("a*tanh(b*cos(theta)+c*sin(theta)+d)+e*cos(theta)+f*sin(theta)", "abcdef")
    cosine_weights, sine_weights = np.split(network.hidden_weights, 2)
    dihedral_indices = (np.abs(cosine_weights) + np.abs(sine_weights)).argmax(axis=0)
    for unit, dihedral in enumerate(dihedral_indices):
        _add_torsion(
            terms,
            quartets[dihedral],
            a=network.output_weights[unit],
            b=cosine_weights[dihedral, unit],
            c=sine_weights[dihedral, unit],
            d=network.hidden_biases[unit],
        )
    for quartet, cosine_weight, sine_weight in zip(quartets, *np.split(network.shortcut, 2), strict=True):
        _add_torsion(terms, quartet, e=cosine_weight, f=sine_weight)
    return _create_cv_force(f"total{network.output_bias:+.12f}", {"total": terms})


def _create_force_from_dihedrals(network: ScalarNetwork, quartets: Array) -> openmm.CustomCVForce:
    """One inner variable for each dihedral."""
    dihedrals = {}
    for index, quartet in enumerate(quartets):
        dihedrals[f"t{index}"] = force = _create_torsion_force("theta")
        _add_torsion(force, quartet)
    inputs = [f"{function}({name})" for function in ("cos", "sin") for name in dihedrals]
    sums = [_format_weighted_sum(inputs, weights) for weights in network.sum_weights]
    return _create_cv_force(_format_output(network, sums), dihedrals)


def _create_force_from_sums(network: ScalarNetwork, descriptors: Descriptors, atoms: Array) -> openmm.CustomCVForce:
    """One inner variable for each hidden unit, and one for the shortcut."""
    if len(network.sum_weights) > MAX_INNER_VARIABLE_COUNT:
        raise InputError(
            f"This encoder needs {len(network.sum_weights)} inner variables, but OpenMM's limit is "
            f"{MAX_INNER_VARIABLE_COUNT}. Export it for PLUMED."
        )
    sums = {
        f"s{index}": _create_weighted_sum_force(descriptors, atoms, weights)
        for index, weights in enumerate(network.sum_weights)
    }
    return _create_cv_force(_format_output(network, list(sums)), sums)


def _create_weighted_sum_force(descriptors: Descriptors, atoms: Array, weights: Array) -> openmm.Force:
    if descriptors.kind == DescriptorKind.DIHEDRALS:
        force = _create_torsion_force("a*cos(theta)+b*sin(theta)", "ab")
        for quartet, cosine_weight, sine_weight in zip(atoms, *np.split(weights, 2), strict=True):
            _add_torsion(force, quartet, a=cosine_weight, b=sine_weight)
        return force
    is_periodic = descriptors.box is not None
    force = openmm.CustomBondForce(f"a*min(r,{descriptors.cutoff})" if is_periodic else "a*r")
    force.setUsesPeriodicBoundaryConditions(is_periodic)
    force.addPerBondParameter("a")
    for pair, weight in zip(atoms.tolist(), weights.tolist(), strict=True):
        force.addBond(*pair, [weight])
    return force


def _format_output(network: ScalarNetwork, sums: Sequence[str]) -> str:
    """`sums` holds an expression for each row of `network.sum_weights`."""
    *hidden_sums, shortcut_sum = sums
    units = [f"tanh({term}{bias:+.12f})" for term, bias in zip(hidden_sums, network.hidden_biases, strict=True)]
    return f"{_format_weighted_sum(units, network.output_weights)}+{shortcut_sum}{network.output_bias:+.12f}"


def _format_weighted_sum(terms: Sequence[str], weights: Array) -> str:
    return "+".join(f"({weight:.12g})*{term}" for weight, term in zip(weights, terms, strict=True))


def _create_cv_force(expression: str, inner_variables: Mapping[str, openmm.Force]) -> openmm.CustomCVForce:
    force = openmm.CustomCVForce(expression)
    for name, inner_force in inner_variables.items():
        force.addCollectiveVariable(name, inner_force)
    return force


def _create_torsion_force(expression: str, parameter_names: Sequence[str] = ()) -> openmm.CustomTorsionForce:
    force = openmm.CustomTorsionForce(expression)
    for name in parameter_names:
        force.addPerTorsionParameter(name)
    return force


def _add_torsion(force: openmm.CustomTorsionForce, quartet: Array, **parameters: float) -> None:
    """Per-torsion parameters that are not given are 0."""
    names = map(force.getPerTorsionParameterName, range(force.getNumPerTorsionParameters()))
    force.addTorsion(*quartet.tolist(), [float(parameters.get(name, 0)) for name in names])
