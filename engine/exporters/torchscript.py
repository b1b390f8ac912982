"""The encoder as a TorchScript module, from positions to the collective variables.

TorchScript compiles a subset of Python, so the geometry functions are restated here on tensors.
"""

import io
import warnings

import numpy as np
import torch
from torch import nn

from engine.core.atomic import write_atomically
from engine.core.types import Array, FilePath
from engine.exporters.request import ExportRequest
from engine.exporters.unwrapping import find_unwrapping_parents, is_unwrappable
from engine.features.descriptors import DescriptorKind
from engine.models.protocols.encoder import EncoderModel, MolecularEncoderModel
from engine.networks.network import Network

ACTIVATION_MODULES = {"tanh": nn.Tanh, "selu": nn.SELU, "logsigmoid": nn.LogSigmoid}


def export_molecular_encoder(model: MolecularEncoderModel, request: ExportRequest) -> None:
    _write_module(MolecularEncoderModule(model), request.path)


def export_coordinate_encoder(model: EncoderModel, request: ExportRequest) -> None:
    """For a system without atoms: from (…, coordinates) to (…, variables)."""
    _write_module(NetworkModule(model.encoder.build_mean_network()), request.path)


class NetworkModule(nn.Module):
    """Computes in float64, and returns the dtype of its input."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        input_layer, *later_layers = map(_create_linear_layer, network.weights, network.biases, strict=True)
        self.layers = nn.Sequential(input_layer)
        for activation, layer in zip(network.activations, later_layers, strict=True):
            self.layers.extend([ACTIVATION_MODULES[activation](), layer])
        input_size = len(network.weights[0])
        output_size = len(network.biases[-1])
        shortcut = np.zeros((input_size, output_size)) if network.shortcut is None else network.shortcut
        self.shortcut = _create_linear_layer(shortcut, np.zeros(output_size))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        inputs = values.to(self.shortcut.weight.dtype)
        return (self.layers(inputs) + self.shortcut(inputs)).to(values.dtype)


class MolecularEncoderModule(nn.Module):
    """From (…, atoms, 3) in nm to (…, variables). It takes the model's atoms, or all those of the input.

    `box` holds the lattice vectors as rows, in nm and lower triangular, with the shape (3, 3) or (…, 3, 3).
    """

    descriptor_atoms: torch.Tensor
    input_atom_indices: torch.Tensor
    reference_positions: torch.Tensor
    unwrapping_parents: torch.Tensor
    training_box: torch.Tensor

    def __init__(self, model: MolecularEncoderModel) -> None:
        super().__init__()
        descriptors = model.encoder.descriptors
        dataset = model.dataset
        parents = find_unwrapping_parents(dataset.frames.topology, descriptors.reference_positions)
        self.atom_count = dataset.frames.n_atoms
        self.input_atom_count = self.atom_count if dataset.input_atom_mask is None else len(dataset.input_atom_mask)
        self.has_dihedrals = descriptors.kind == DescriptorKind.DIHEDRALS
        self.has_distances = descriptors.kind == DescriptorKind.DISTANCES
        self.is_periodic = descriptors.box is not None
        self.is_unwrappable = is_unwrappable(dataset.frames, parents)
        self.cutoff = descriptors.cutoff or 0.0
        self.register_buffer("descriptor_atoms", torch.tensor(descriptors.atoms))
        self.register_buffer("input_atom_indices", torch.tensor(dataset.input_atom_indices))
        self.register_buffer("reference_positions", torch.tensor(descriptors.reference_positions, dtype=torch.float64))
        self.register_buffer("unwrapping_parents", torch.tensor(parents))
        self.register_buffer("training_box", torch.tensor(descriptors.box if self.is_periodic else np.eye(3)))
        self.network = NetworkModule(model.encoder.build_mean_network())

    def forward(self, positions: torch.Tensor, box: torch.Tensor | None = None) -> torch.Tensor:
        if (
            positions.dim() < 2
            or positions.size(-1) != 3
            or positions.size(-2) not in [self.atom_count, self.input_atom_count]
        ):
            raise ValueError(f"Positions must have the shape (..., {self.atom_count}, 3).")
        model_positions = positions.to(self.reference_positions.dtype)
        if positions.size(-2) != self.atom_count:
            model_positions = model_positions.index_select(-2, self.input_atom_indices)
        lattice = self.training_box if box is None else box.to(model_positions.dtype)
        if box is not None and not self.is_periodic:
            if not self.is_unwrappable:
                raise ValueError(
                    "This encoder takes no box, since its molecules separate by more than half a box. "
                    "Fit without the published preset."
                )
            model_positions = _make_molecules_whole(model_positions, lattice, self.unwrapping_parents)
        return self.network(self._compute_descriptors(model_positions, lattice)).to(positions.dtype)

    def _compute_descriptors(self, positions: torch.Tensor, box: torch.Tensor) -> torch.Tensor:
        if not (self.has_dihedrals or self.has_distances):
            return _superpose_positions(positions, self.reference_positions).flatten(-2)
        atoms = self.descriptor_atoms
        descriptor_positions = positions.index_select(-2, atoms.flatten()).unflatten(-2, atoms.shape)
        if self.has_dihedrals:
            dihedrals = _compute_dihedrals(descriptor_positions)
            return torch.cat([dihedrals.cos(), dihedrals.sin()], dim=-1)
        displacements = descriptor_positions.select(-2, 0) - descriptor_positions.select(-2, 1)
        if not self.is_periodic:
            return torch.linalg.vector_norm(displacements, dim=[-1])
        displacements = displacements - _compute_lattice_shifts(displacements, box)
        return torch.linalg.vector_norm(displacements, dim=[-1]).clamp(max=self.cutoff)


def _write_module(module: nn.Module, path: FilePath) -> None:
    content = io.BytesIO()
    # PyTorch warns that TorchScript is deprecated, but it is the format that simulation programs load.
    with warnings.catch_warnings(action="ignore"):
        torch.jit.save(torch.jit.script(module.requires_grad_(False)), content)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content.getvalue())


def _create_linear_layer(weight: Array, bias: Array) -> nn.Linear:
    """`weight` has the shape (inputs, outputs)."""
    layer = nn.utils.skip_init(nn.Linear, *weight.shape, dtype=torch.float64)
    layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
    return layer


def _compute_lattice_shifts(displacements: torch.Tensor, box: torch.Tensor) -> torch.Tensor:
    """As in `engine.geometry.periodic.compute_lattice_shifts`."""
    shifts = torch.zeros_like(displacements)
    for axis in [2, 1, 0]:
        lattice_vector = box.narrow(-2, axis, 1)
        image_counts = torch.round((displacements - shifts).narrow(-1, axis, 1) / lattice_vector.narrow(-1, axis, 1))
        shifts = shifts + image_counts * lattice_vector
    return shifts


def _make_molecules_whole(positions: torch.Tensor, box: torch.Tensor, parents: torch.Tensor) -> torch.Tensor:
    """Each atom's shift is the sum of those along its path to the root, which is accumulated by pointer jumping."""
    shifts = _compute_lattice_shifts(positions - positions.index_select(-2, parents), box)
    ancestors = parents
    while not torch.equal(ancestors, ancestors[ancestors]):
        shifts = shifts + shifts.index_select(-2, ancestors)
        ancestors = ancestors[ancestors]
    return positions - shifts


def _compute_dihedrals(quartet_positions: torch.Tensor) -> torch.Tensor:
    """From (…, dihedrals, 4, 3) to (…, dihedrals), in radians."""
    first_bond, central_bond, last_bond = quartet_positions.diff(dim=-2).unbind(-2)
    first_normal = torch.cross(first_bond, central_bond, dim=-1)
    last_normal = torch.cross(central_bond, last_bond, dim=-1)
    sine_terms = torch.linalg.vector_norm(central_bond, dim=[-1]) * (first_bond * last_normal).sum(-1)
    return torch.atan2(sine_terms, (first_normal * last_normal).sum(-1))


def _superpose_positions(positions: torch.Tensor, reference_positions: torch.Tensor) -> torch.Tensor:
    """The Kabsch algorithm."""
    centered_positions = positions - positions.mean(-2, keepdim=True)
    reference_centroid = reference_positions.mean(0)
    left_vectors, _, right_vectors = torch.linalg.svd(
        centered_positions.mT @ (reference_positions - reference_centroid)
    )
    handedness = torch.linalg.det(left_vectors @ right_vectors).sign().detach()[..., None, None]
    left_vectors = torch.cat([left_vectors[..., :2], handedness * left_vectors[..., 2:]], dim=-1)
    return centered_positions @ left_vectors @ right_vectors + reference_centroid
