"""The encoder as an input file for PLUMED, built from actions that need no optional module."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import distance

from engine.core.atomic import write_text
from engine.core.types import Array
from engine.exporters.request import ExportRequest
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.models.protocols.encoder import MolecularEncoderModel
from engine.networks.network import Network

DEBYE_PREFACTOR = 50290.3741125
"""DHENERGY's inverse screening length is this times √(I / (EPSILON · TEMP)) per 100 nm."""
# An included file can neither set nor query UNITS. But DHENERGY's screening length is physical: at this temperature,
# it is 100 nm. So the screening between two points that are one length unit apart measures that unit. `floor` removes
# the derivative, which would add to the virial.
LENGTH_UNIT_LINES = (
    "# length_unit is the length unit of this input, in nm. It makes the variables independent of UNITS.",
    "unit_start: FIXEDATOM AT=0,0,0 SET_CHARGE=1",
    "unit_end: FIXEDATOM AT=1,0,0 SET_CHARGE=1",
    f"unit_screened: DHENERGY GROUPA=unit_start GROUPB=unit_end I=1 EPSILON=1 TEMP={DEBYE_PREFACTOR**2:.4f} NOPBC",
    "unit_unscreened: DHENERGY GROUPA=unit_start GROUPB=unit_end I=0 EPSILON=1 TEMP=1 NOPBC",
    "length_unit: CUSTOM ARG=unit_unscreened,unit_screened FUNC=floor(1e12*log(x/y)+0.5)/1e10 PERIODIC=NO",
)
SUGGESTED_HILL_WIDTH = 0.2


class Actions(NamedTuple):
    lines: list[str]
    output_labels: list[str]


def export_plumed(model: MolecularEncoderModel, request: ExportRequest) -> None:
    network = model.encoder.build_shallow_mean_network("PLUMED")
    descriptors = model.encoder.descriptors
    serial_numbers = model.dataset.input_atom_indices + 1
    if descriptors.kind == DescriptorKind.DIHEDRALS:
        inputs = _create_dihedral_actions(descriptors, serial_numbers)
    else:
        inputs = _create_distance_actions(descriptors, serial_numbers)
    variables = _create_network_actions(network, inputs.output_labels)
    arguments = _join_values(variables.output_labels)
    hill_widths = _join_values([SUGGESTED_HILL_WIDTH] * len(variables.output_labels))
    lines = [
        "# Collective variables learned by Grainscope. Atoms are numbered as in its input.",
        *inputs.lines,
        *variables.lines,
        f"# To bias: METAD ARG={arguments} SIGMA={hill_widths} HEIGHT=1.2 PACE=500",
        f"PRINT ARG={arguments} FILE=COLVAR FMT=%.7f",
    ]
    write_text(request.path, "\n".join(lines) + "\n")


def _create_dihedral_actions(descriptors: Descriptors, serial_numbers: Array) -> Actions:
    functions = ("cos", "sin")
    lines = []
    for index, quartet in enumerate(serial_numbers[descriptors.atoms]):
        lines.append(f"t{index}: TORSION ATOMS={_join_values(quartet)}")
        lines.extend(f"{function}{index}: CUSTOM ARG=t{index} FUNC={function}(x) PERIODIC=NO" for function in functions)
    return Actions(lines, [f"{function}{index}" for function in functions for index in range(len(descriptors.atoms))])


def _create_distance_actions(descriptors: Descriptors, serial_numbers: Array) -> Actions:
    lines = list(LENGTH_UNIT_LINES)
    if descriptors.box is None:
        edges = _find_spanning_tree_edges(np.unique(descriptors.atoms), descriptors.reference_positions)
        entities = (f"ENTITY{index}={_join_values(edge)}" for index, edge in enumerate(serial_numbers[edges]))
        lines.append(" ".join(["WHOLEMOLECULES", *entities]))
        boundary_flag = " NOPBC"
        expression = "x*y"
    else:
        boundary_flag = ""
        expression = f"min(x*y,{descriptors.cutoff:.12g})"
    for index, pair in enumerate(serial_numbers[descriptors.atoms]):
        lines.append(f"r{index}: DISTANCE ATOMS={_join_values(pair)}{boundary_flag}")
        lines.append(f"d{index}: CUSTOM ARG=r{index},length_unit FUNC={expression} PERIODIC=NO")
    return Actions(lines, [f"d{index}" for index in range(len(descriptors.atoms))])


def _create_network_actions(network: Network, input_labels: list[str]) -> Actions:
    hidden_weights, output_weights, shortcut = network.matrices
    hidden_biases, output_biases = network.biases
    hidden_labels = [f"h{index}" for index in range(len(hidden_biases))]
    output_labels = [f"z{index + 1}" for index in range(len(output_biases))]
    lines: list[str] = []
    for label, weights, bias in zip(hidden_labels, hidden_weights.T, hidden_biases, strict=True):
        lines.extend(_format_unit(label, input_labels, weights=weights, bias=bias, activation="tanh"))
    for label, weights, bias in zip(output_labels, np.vstack([output_weights, shortcut]).T, output_biases, strict=True):
        lines.extend(_format_unit(label, hidden_labels + input_labels, weights=weights, bias=bias))
    return Actions(lines, output_labels)


def _format_unit(
    label: str, input_labels: Sequence[str], *, weights: Array, bias: float, activation: str = ""
) -> Iterator[str]:
    coefficients = _join_values(f"{weight:.12g}" for weight in weights)
    yield f"{label}_sum: COMBINE ARG={_join_values(input_labels)} COEFFICIENTS={coefficients} PERIODIC=NO"
    yield f"{label}: CUSTOM ARG={label}_sum FUNC={activation}(x{bias:+.12f}) PERIODIC=NO"


def _find_spanning_tree_edges(atoms: Array, reference_positions: Array) -> Array:
    """(parent, child) pairs in breadth-first order. The tree is minimal, so that each edge fits in half a box."""
    tree = csgraph.minimum_spanning_tree(distance.squareform(distance.pdist(reference_positions[atoms])))
    order, parents = csgraph.breadth_first_order(tree, 0, directed=False)
    children = order[1:]
    return atoms[np.column_stack([parents[children], children])]


def _join_values(values: Iterable[object]) -> str:
    return ",".join(map(str, values))
