"""Local models in internal coordinates, for one molecule of moderate size."""

from itertools import pairwise
from operator import itemgetter

import numpy as np
from scipy import ndimage

from engine.core.parallel import map_frame_chunks
from engine.core.types import Array
from engine.features.featurizer import MAX_CLOSABLE_RING_SIZE, Featurizer
from engine.features.internal import InternalCoordinates
from engine.geometry import bond_graph
from engine.inference.weights import compute_ess, resample_indices
from engine.models.local.contact_relaxation import ContactReferences, DihedralTree, restore_contacts
from engine.models.local.contact_rules import create_contact_rules
from engine.models.local.fragments import classify_dihedrals, create_fragments
from engine.models.local.protocol import Interpolation, Neighborhoods
from engine.models.local.recombination import add_dihedral_noise, average_fragments, recombine_fragments
from engine.models.local.wells import fit_well_table

# So few rotatable bonds are drawn together, and so determine the contacts.
MAX_UNRELAXED_BOND_COUNT = 2
MAX_OVERLAP = 0.2
MAX_CLOSURE_ERROR_NM = 0.02
# In relaxation, a dihedral's standard deviation is this fraction of its well's. Its drawn value is already thermal.
MOBILITY = 0.7
PLANAR_MOBILITY = 0.4
FILM_SMOOTHING = 4.0
"""A standard deviation, in structures."""
MAX_SCHEDULE_COUNT = 12
SCHEDULE_FRACTIONS = np.linspace(0.1, 0.9, 8)
MAX_SCHEDULE_OVERLAP = 0.4
MAX_PERMUTATION_COUNT = 8
MAX_CANDIDATE_POOL_SIZE = 20_000


class InternalLocalModels:
    """Implements `LocalModels`: fragments are exchanged with other frames, and the anchor's contacts are restored."""

    def __init__(self, featurizer: Featurizer, positions: Array, weights: Array) -> None:
        topology = featurizer.topology
        self._system = system = InternalCoordinates(topology)
        self._values = map_frame_chunks(
            lambda chunk: system.compute_values(featurizer.canonicalize_hydrogens(chunk)).astype(np.float32), positions
        )
        effective_count = compute_ess(weights)
        graph = bond_graph.build_bond_graph(topology)
        ring_graph = bond_graph.build_ring_graph(graph, MAX_CLOSABLE_RING_SIZE)
        classes = classify_dihedrals(system, ring_graph, self._values)
        self._fragments = create_fragments(system, graph, ring_graph, classes, effective_count)
        self._candidates = _draw_candidates(weights)
        self._candidate_keys = np.ascontiguousarray(self._values[:, self._fragments.key_columns][self._candidates].T)

        columns = np.flatnonzero(classes.is_rotatable)
        self._tree = DihedralTree.from_zmatrix(system.zmatrix, columns)
        wells = fit_well_table(self._values[:, columns], weights * (effective_count / weights.sum()))
        # A planar dihedral is correlated with the impropers at both ends of its bond, so it gets no noise of its own.
        is_planar = classes.is_planar[columns, None]
        self._wells = wells._replace(
            stds=wells.stds * np.where(is_planar, PLANAR_MOBILITY, MOBILITY),
            bandwidths=np.where(is_planar, 0.0, wells.bandwidths),
            drifts=np.where(is_planar, 0.0, wells.drifts),
        )

        collective_dihedrals = self._values[:, classes.is_flexible & system.is_conformational]
        self.signatures = np.hstack([np.cos(collective_dihedrals), np.sin(collective_dihedrals)])
        is_chain = (system.is_conformational & ~classes.is_planar)[columns].sum() > MAX_UNRELAXED_BOND_COUNT
        self._has_macrocycle = bond_graph.compute_max_ring_size(topology) > MAX_CLOSABLE_RING_SIZE
        self.is_costly = bool(len(columns) and (is_chain or self._has_macrocycle))
        self._restraints = featurizer.restraints
        self._rules = create_contact_rules(topology, positions, self._restraints.is_bead_model)

    def get_frame_positions(self, anchors: Array) -> Array:
        return self._system.zmatrix.build_positions(self._values[anchors])

    def sample_positions(self, anchors: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        values = recombine_fragments(
            anchors,
            self._values,
            self._system.is_periodic,
            self._fragments,
            self._candidates,
            self._candidate_keys,
            rng,
        )
        add_dihedral_noise(values, self._tree.columns, self._wells, rng)
        return self._build_with_anchor_contacts(values, anchors)

    def perturb_frames(self, anchors: Array, rng: np.random.Generator) -> Array:
        values = self._values[anchors]
        add_dihedral_noise(values, self._tree.columns, self._wells, rng)
        return self._system.zmatrix.build_positions(values)

    def build_mean_positions(self, neighborhoods: Neighborhoods) -> Array:
        values = average_fragments(*neighborhoods, self._values, self._system.is_periodic, self._fragments)
        positions, is_valid = self._build_with_anchor_contacts(values, neighborhoods.anchors)
        positions[~is_valid] = self.get_frame_positions(neighborhoods.anchors[~is_valid])
        return positions

    def interpolate_positions(self, keyframes: Array, interpolation: Interpolation) -> Array:
        """Each dihedral takes the shorter arc. A macrocycle would open on the way, so it is relaxed."""
        starts, fractions = interpolation
        keyframe_values = self._system.compute_values(keyframes)
        is_periodic = self._system.is_periodic
        keyframe_values[:, is_periodic] = np.unwrap(keyframe_values[:, is_periodic], axis=0)
        leads = np.array([self._select_schedule(*pair) for pair in pairwise(keyframe_values)])
        values = _morph_values(keyframe_values[starts], keyframe_values[starts + 1], fractions, leads[starts])
        if self._has_macrocycle:
            columns = self._tree.columns
            relaxed = values.copy()
            self._restore_contacts(
                relaxed, values, ContactReferences(keyframes[starts], keyframes[starts + 1], fractions)
            )
            # Each structure is relaxed by itself, so the corrections jump where two parts pass each other.
            corrections = ndimage.gaussian_filter1d(relaxed[:, columns] - values[:, columns], FILM_SMOOTHING, axis=0)
            end_distances = np.minimum(np.arange(len(values)), np.arange(len(values))[::-1])
            values[:, columns] += np.tanh(end_distances / FILM_SMOOTHING)[:, None] * corrections
        return self._system.build_positions(values)

    def _select_schedule(self, first_values: Array, last_values: Array) -> Array:
        """For each coordinate, 1 if it changes early, −1 if late and 0 if evenly, chosen to avoid overlaps."""
        rng = np.random.default_rng(0)
        leads = np.zeros(len(first_values))
        candidates = []
        for _ in range(MAX_SCHEDULE_COUNT if self.is_costly and not self._has_macrocycle else 1):
            values = _morph_values(first_values, last_values, SCHEDULE_FRACTIONS, leads)
            overlaps = self._restraints.compute_max_overlaps(self._system.zmatrix.build_positions(values))
            candidates.append((np.sum(overlaps**4), leads.copy()))
            if overlaps.max() < MAX_SCHEDULE_OVERLAP:
                break
            leads[self._tree.columns] = rng.choice([-1.0, 1.0], len(self._tree.columns))
        _, leads = min(candidates, key=itemgetter(0))
        return leads

    def _build_with_anchor_contacts(self, values: Array, anchors: Array) -> tuple[Array, Array]:
        """Also returns a mask of the structures that have no overlap and no open ring."""
        overlaps = np.zeros(len(values))
        if self.is_costly:
            frame_positions = self.get_frame_positions(anchors)
            references = ContactReferences(frame_positions, frame_positions, np.zeros(len(anchors)))
            overlaps = self._restore_contacts(values, self._values[anchors], references)
        positions = self._system.zmatrix.build_positions(values)
        closure_errors = self._system.compute_closure_errors(positions, values)
        self._system.close_rings(positions, values)
        return positions, (overlaps < MAX_OVERLAP) & (closure_errors < MAX_CLOSURE_ERROR_NM)

    def _restore_contacts(self, values: Array, initial_values: Array, references: ContactReferences) -> Array:
        initial_dihedrals = np.ascontiguousarray(initial_values[:, self._tree.columns])
        return restore_contacts(values, initial_dihedrals, references, self._tree, self._wells.stds, self._rules)


def _morph_values(first_values: Array, last_values: Array, fractions: Array, leads: Array) -> Array:
    progress = fractions[:, None] + (fractions * (1 - fractions))[:, None] * leads
    return (first_values + progress * (last_values - first_values)).astype(np.float32)


def _draw_candidates(weights: Array) -> Array:
    """Frame indices in proportion to `weights`, as several independent permutations."""
    rng = np.random.default_rng(0)
    permutation_count = int(np.clip(MAX_CANDIDATE_POOL_SIZE // len(weights), 1, MAX_PERMUTATION_COUNT))
    probabilities = weights / weights.sum()
    return np.concatenate(
        [rng.permutation(resample_indices(probabilities, len(weights), rng)) for _ in range(permutation_count)]
    )
