"""Local models in Cartesian coordinates, for a large molecule or for several."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from engine.core.parallel import map_frame_chunks
from engine.core.types import Array
from engine.features.featurizer import Featurizer
from engine.geometry import bond_graph
from engine.geometry.contact_search import ContactSearch
from engine.geometry.distances import compute_distances
from engine.geometry.projection import project_without_overlaps
from engine.geometry.superposition import superpose_positions
from engine.models.local.protocol import Interpolation, Neighborhoods

NEIGHBOR_COUNT = 32
RELATIVE_RIDGE_PENALTY = 0.01
SMOOTHING_STEP_COUNT = 24
GATE_SMOOTHING_STEP_COUNT = 3
MIN_VARIANCE_NM2 = 1e-6
# An atom that moves farther than this relative to its surroundings is changing wells, so it only follows them.
MAX_VIBRATION_NM = 0.08
# The RMS change of bond lengths and 1–3 distances that a displacement may cause, relative to the mean bond length.
MAX_RELATIVE_STRAIN = 0.11
AMPLITUDES = (1.0, 0.5)
PERTURBATION_AMPLITUDE = 0.4
BOND_TOLERANCE_NM = 0.001
ANGLE_TOLERANCE_NM = 0.004
HYDROGEN_BOND_TOLERANCE_NM = 0.02
MAX_BOND_ERROR_NM = 0.003
MAX_OVERLAP = 0.2
EPSILON = 1e-12


class CartesianLocalModels:
    """Implements `LocalModels`: the anchor is displaced, but keeps its rotamers and its hydrogen bonds.

    The displacement leads toward a draw from a Gaussian that is fitted to the frames nearest in `principal_scores`.
    """

    is_costly = True

    def __init__(self, featurizer: Featurizer, positions: Array, principal_scores: Array) -> None:
        reference_positions = featurizer.transform.reference_positions.astype(np.float32)
        self._positions = map_frame_chunks(
            lambda chunk: superpose_positions(featurizer.canonicalize_hydrogens(chunk), reference_positions), positions
        ).astype(np.float32, copy=False)
        self.signatures = principal_scores / (principal_scores.std(axis=0) + EPSILON)
        self._tree = KDTree(self.signatures)
        self._restraints = restraints = featurizer.restraints
        self._hydrogen_bond_search = ContactSearch.for_hydrogen_bonds(featurizer.topology)
        graph = bond_graph.build_bond_graph(featurizer.topology) + sparse.eye_array(featurizer.topology.n_atoms)
        self._averaging_matrix = sparse.csr_array(graph / graph.sum(axis=1)[:, None], dtype=np.float32)
        is_bond = np.arange(len(restraints.pairs)) < restraints.bond_count
        self._tolerances = np.where(is_bond, BOND_TOLERANCE_NM, ANGLE_TOLERANCE_NM)
        mean_bond_length = restraints.mean_distances[is_bond].sum() / max(restraints.bond_count, 1)
        self._max_strain = MAX_RELATIVE_STRAIN * mean_bond_length if restraints.bond_count else np.inf

    def get_frame_positions(self, anchors: Array) -> Array:
        return self._positions[anchors]

    def sample_positions(self, anchors: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        return self._build_positions(anchors, self.signatures[anchors], rng)

    def perturb_frames(self, anchors: Array, rng: np.random.Generator) -> Array:
        return np.array(
            [self._displace_frame(each, self.signatures[each], PERTURBATION_AMPLITUDE, rng) for each in anchors]
        )

    def build_mean_positions(self, neighborhoods: Neighborhoods) -> Array:
        anchors, indices, weights = neighborhoods
        positions, is_valid = self._build_positions(anchors, np.einsum("pn,pnd->pd", weights, self.signatures[indices]))
        return np.where(is_valid[:, None, None], positions, self._positions[anchors])

    def interpolate_positions(self, keyframes: Array, interpolation: Interpolation) -> Array:
        return interpolation.blend_linearly(keyframes)

    def _build_positions(
        self, anchors: Array, targets: Array, rng: np.random.Generator | None = None
    ) -> tuple[Array, Array]:
        """Also returns a mask of the valid structures. One that cannot be repaired is displaced less."""
        positions = self._positions[anchors]
        is_valid = np.zeros(len(anchors), dtype=bool)
        for index, (anchor, target) in enumerate(zip(anchors, targets, strict=True)):
            for amplitude in AMPLITUDES:
                positions[index] = self._displace_frame(anchor, target, amplitude, rng)
                is_valid[index] = self._restore_geometry(positions[index : index + 1], anchor)
                if is_valid[index]:
                    break
        return positions, is_valid

    def _displace_frame(self, anchor: int, target: Array, amplitude: float, rng: np.random.Generator | None) -> Array:
        """Move toward the mean at the signature `target` or, with `rng`, to a draw that is correlated with the anchor.

        `amplitude` is the standard deviation of the noise, relative to that of the frames. Strain may lower it.
        """
        positions = self._positions[anchor]
        _, neighbors = self._tree.query(target, min(NEIGHBOR_COUNT, len(self._positions)))
        mean_coefficients, residual_matrix = _fit_linear_smoother(self.signatures[neighbors] - target)
        noise = np.zeros(len(neighbors)) if rng is None else rng.standard_normal(len(neighbors))
        coefficients = np.array([mean_coefficients, noise @ residual_matrix], dtype=np.float32)
        offsets = self._positions[neighbors] - positions
        fields = np.tensordot(coefficients, offsets, 1)
        mean_field, noise_field = self._filter_fields(fields, offsets.var(axis=0).sum(axis=1))

        distances = compute_distances(
            np.array([positions, positions + mean_field + noise_field]), self._restraints.pairs
        )
        strain = np.linalg.norm(distances[1] - distances[0]) / np.sqrt(distances.shape[1] + EPSILON)
        amplitude = min(amplitude, self._max_strain / (strain + EPSILON))
        # For a draw, this fraction of the way to the mean preserves the variance.
        mean_fraction = amplitude if rng is None else 1 - np.sqrt(1 - amplitude**2)
        return (positions + mean_fraction * mean_field + amplitude * noise_field).astype(np.float32)

    def _filter_fields(self, fields: Array, variances: Array) -> Array:
        """Replace the displacements of atoms that change wells by those of their less mobile surroundings."""
        columns = np.column_stack([*fields, variances, np.ones_like(variances)])
        sums = self._average_along_bonds(columns / (variances + MIN_VARIANCE_NM2)[:, None], SMOOTHING_STEP_COUNT)
        *smooth_columns, smooth_variances, _ = (sums / sums[:, -1:]).T
        smooth_fields = np.reshape(smooth_columns, (len(fields), 3, -1)).mT
        details = fields - smooth_fields
        squared_motions = (details[0] ** 2).sum(axis=1) + np.maximum(variances - smooth_variances, 0)
        squared_motions = self._average_along_bonds(squared_motions, GATE_SMOOTHING_STEP_COUNT)
        gates = 1 / (1 + (squared_motions / MAX_VIBRATION_NM**2) ** 2)
        return smooth_fields + gates[:, None] * details

    def _average_along_bonds(self, values: Array, step_count: int) -> Array:
        for _ in range(step_count):
            values = self._averaging_matrix @ values
        return values

    def _restore_geometry(self, positions: Array, anchor: int) -> bool:
        """Project one frame in place onto the anchor's local distances and hydrogen bonds, and report success."""
        restraints = self._restraints
        hydrogen_bonds = self._hydrogen_bond_search.find_pairs(self._positions[anchor])
        pairs = np.vstack([restraints.pairs, hydrogen_bonds])
        targets = np.ascontiguousarray(compute_distances(self._positions[[anchor]], pairs))
        tolerances = np.r_[self._tolerances, np.full(len(hydrogen_bonds), HYDROGEN_BOND_TOLERANCE_NM)]
        project_without_overlaps(positions, pairs, targets, tolerances, restraints.excluded_volume)
        bonds = slice(restraints.bond_count)
        max_error = np.abs(compute_distances(positions, pairs[bonds]) - targets[:, bonds]).max(initial=0)
        return bool(max_error < MAX_BOND_ERROR_NM and restraints.compute_max_overlaps(positions).item() < MAX_OVERLAP)


def _fit_linear_smoother(offsets: Array) -> tuple[Array, Array]:
    """Ridge regression on `offsets`, as linear maps of the responses.

    The first gives the prediction at the origin. The second gives the residuals, scaled so that their sum with standard
    normal coefficients has the residual covariance.
    """
    count, dimensions = offsets.shape
    centered = offsets - offsets.mean(axis=0)
    gram = centered.T @ centered
    penalty = RELATIVE_RIDGE_PENALTY * np.trace(gram) + EPSILON
    gradient_matrix = np.linalg.solve(gram + penalty * np.eye(dimensions), centered.T)
    residual_matrix = np.eye(count) - 1 / count - centered @ gradient_matrix
    return 1 / count - offsets.mean(axis=0) @ gradient_matrix, residual_matrix / max(
        float(np.linalg.norm(residual_matrix)), 1
    )
