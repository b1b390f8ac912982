"""What the user has selected in a molecule's view, and the structure that follows from it."""

from enum import StrEnum

import mdtraj as md
import numpy as np

from engine.analysis.interpretation import LatentInterpretation
from engine.analysis.latent_space import LatentSpace
from engine.core.types import Array, Interval
from engine.data.dataset import TrajectoryDataset
from engine.geometry.grid import create_grid_points
from engine.geometry.superposition import superpose_positions
from engine.models.molecule.decoder import FeatureModel
from engine.models.molecule.estimator import MoleculeEstimator
from engine.models.molecule.model import MoleculeModel
from engine.models.molecule.trajectory_estimator import TrajectoryEstimator
from engine.observables.evaluator import JOINT_COMPONENTS
from engine.observables.histograms import ObservableValues
from engine.observables.measured_dataset import MeasuredDataset
from engine.runs.model_registry import get_registration
from engine.runs.molecule_run import MoleculeRun
from engine.uncertainty.options import PredictionOptions
from explorer.session.decoded_structure import DecodedStructure, decode_structure
from explorer.session.dispatcher import Published, Topic
from explorer.session.frame_selection import FrameSelection
from explorer.session.latent_path import LatentPath
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.session.view_state import ViewState
from explorer.workers import jobs

CONDITIONAL_SAMPLE_COUNT = 6
MOVE_STEPS_PER_AXIS = 100
DEFAULT_AXIS_PAIR = (0, 1)
STRAINED_BOND_ERROR_NM = 0.015
STRAINED_OVERLAP = 0.25
RESIDUE_OBSERVABLES = ("phi", "psi", *JOINT_COMPONENTS)


class InteractionMode(StrEnum):
    """The effect of clicks and drags."""

    PICK = "pick"
    LASSO = "lasso"
    PATH = "path"
    PAN = "pan"


class Selection(ViewState):
    """`run`, `latent_space`, `interpretation`, `measured_dataset` and `decoded` exist once a step is displayed."""

    run: MoleculeRun
    interpretation: LatentInterpretation
    measured_dataset: MeasuredDataset
    """The training frames. A run that learns without data has new samples at each step."""
    latent_space: Published[LatentSpace] = Published()
    """Like `decoded`, it is also published when `axis_pair` changes."""
    decoded: Published[DecodedStructure] = Published()
    mode: Published[InteractionMode] = Published(InteractionMode.PICK)
    residue: Published[str | None] = Published(None)
    """The residue whose φ and ψ are shown. None pools all."""
    axis_pair: Published[tuple[int, int]] = Published(DEFAULT_AXIS_PAIR)
    """The latent coordinates on the horizontal and the vertical axis."""
    is_showing_samples: Published[bool] = Published(False)
    is_showing_noise: Published[bool] = Published(False)
    is_showing_nearest_frame: Published[bool] = Published(False)
    data_changed = Topic()
    """The frames, the reference or the residue have changed."""
    prediction_changed = Topic()
    """The model's observables or their bands have changed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The view is built before the data arrive, so this comes from the class of the model.
        model_type = get_registration(session.model_name).load_estimator_type().model_type
        assert issubclass(model_type, MoleculeModel)
        self.latent_bounds: Interval = model_type.latent_bounds
        self._picked_point: Array | None = None
        self._film_positions: Array | None = None
        self._previous_dataset: MeasuredDataset | None = None
        self._max_training_strain: tuple[float, float] | None = None
        self.frames = FrameSelection(self)
        session.subscribe(self._adapt_to_estimator, Session.untrained_run, requires=Requirement.DATA)
        session.subscribe(self._update_prediction_options, Selection.residue, requires=Requirement.DATA, call_now=False)
        session.subscribe(self._update_step, Session.run)
        session.subscribe(self._update_residue, Selection.residue, call_now=False)
        self._forward_topics([Selection.axis_pair], [Selection.latent_space, Selection.decoded])
        self._forward_topics([Session.reference], [Selection.data_changed])
        self._forward_topics(
            [Session.run, Session.predictions, Session.comparison_predictions, Session.level],
            [Selection.prediction_changed],
        )
        self.path = LatentPath(self)
        session.subscribe(self.path.update_points, Selection.latent_space, call_now=False)
        # Another mode hides the animation's controls, and the animation would override each click.
        session.subscribe(self.path.pause_animation, Selection.mode, call_now=False)

    @property
    def estimator(self) -> MoleculeEstimator[object, MoleculeModel[FeatureModel]]:
        return self.session.get_estimator(MoleculeEstimator)

    @property
    def is_fitted_to_frames(self) -> bool:
        """False for a run that learns without data, whose `dataset` holds its own samples."""
        return isinstance(self.estimator, TrajectoryEstimator)

    @property
    def has_local_decoder(self) -> bool:
        model = self.run.model
        return isinstance(model, MoleculeModel) and model.local_decoder is not None

    @property
    def is_showing_film(self) -> bool:
        """Whether `decoded` is a structure of the path's film."""
        return self._film_positions is not None

    @property
    def topology(self) -> md.Topology:
        return self.estimator.featurizer.topology

    @property
    def dataset(self) -> TrajectoryDataset:
        return self.measured_dataset.dataset

    @property
    def observed_values(self) -> ObservableValues:
        return self.measured_dataset.built_in_values

    @property
    def preview_values(self) -> ObservableValues | None:
        """Those of the displayed step's samples. None if their effective sample size is too low."""
        preview = self.session.preview
        return preview if isinstance(preview, dict) else None

    @property
    def reference_values(self) -> ObservableValues | None:
        reference = self.session.reference
        return reference if isinstance(reference, dict) else None

    @property
    def axes(self) -> tuple[int, ...]:
        """The one or two latent coordinates that are plotted."""
        return self.axis_pair[: self.estimator.dimensions]

    @property
    def residue_labels(self) -> list[str]:
        return self.estimator.observable_catalog.residue_labels

    @property
    def residue_indices(self) -> list[int]:
        """The selected residues, as columns of the values of φ and ψ."""
        labels = self.residue_labels
        return list(range(len(labels))) if self.residue is None else [labels.index(self.residue)]

    @property
    def primary_residue_index(self) -> int:
        """The middle one of `residue_indices`, for displays that show one residue."""
        indices = self.residue_indices
        return indices[len(indices) // 2]

    @property
    def link_point(self) -> tuple[float, ...]:
        return () if self._picked_point is None else tuple(self._picked_point)

    def restore_point(self, point: tuple[float, ...]) -> None:
        self.pick_point(self.run.model.validate_points([np.clip(point, *self.latent_bounds)])[0])

    def get_residue(self, observable: str) -> str | None:
        """`residue`, if it applies to `observable`."""
        return self.residue if observable in RESIDUE_OBSERVABLES else None

    def set_horizontal_axis(self, axis: int) -> None:
        """Selecting the vertical axis swaps the two."""
        horizontal, vertical = self.axis_pair
        self.axis_pair = (axis, horizontal if axis == vertical else vertical)

    def set_vertical_axis(self, axis: int) -> None:
        """Selecting the horizontal axis swaps the two."""
        horizontal, vertical = self.axis_pair
        self.axis_pair = (vertical if axis == horizontal else horizontal, axis)

    def project_onto_plane(self, points: Array) -> Array:
        """Return (points, 2). With one latent dimension, the points are evenly spaced along the vertical axis."""
        if points.shape[1] > 1:
            return points[:, self.axes]
        return np.column_stack([points, create_grid_points(len(points), 1, self.latent_bounds)])

    def pick_point(self, point: Array, film_positions: Array | None = None) -> None:
        """`film_positions`, as (1, atoms, 3), replaces the point's own structure until the step changes."""
        self._picked_point = point
        self._film_positions = film_positions
        self._update_decoded()

    def pick_on_plane(self, x: float, y: float, is_drag: bool = False) -> None:
        with self.dispatcher.coalesce_updates():
            self.pick_point(self.latent_space.lift_from_plane(np.array([[x, y]]), self.axes)[0])
            if self.mode is InteractionMode.PATH and not is_drag:
                self.path.add_waypoint(self.decoded.point)

    def pick_angles(self, phi: float, psi: float) -> None:
        """Pick the point whose structure is nearest to these dihedrals, in degrees."""
        if self.residue_labels:
            angles = np.array([phi, psi])
            self.pick_point(self.interpretation.find_point_with_angles(angles, self.primary_residue_index))

    def move_point(self, step_x: float, step_y: float) -> None:
        """Move along the plotted axes, in steps of 1% of `latent_bounds`."""
        step_size = np.ptp(self.latent_bounds) / MOVE_STEPS_PER_AXIS
        point = self.decoded.point.copy()
        point[list(self.axes)] += step_size * np.array([step_x, step_y])[: len(self.axes)]
        self.pick_point(point.clip(*self.latent_bounds))

    def decode_point(
        self, point: Array, positions: Array | None = None, *, is_relaxed: bool = False
    ) -> DecodedStructure:
        return decode_structure(
            point,
            latent_space=self.latent_space,
            evaluator=self.measured_dataset.catalog.built_in,
            residue_indices=self.residue_indices,
            positions=positions,
            is_relaxed=is_relaxed,
        )

    def is_strained(self, structure: DecodedStructure) -> bool:
        """Whether a bond error or an overlap exceeds both its fixed limit and that of the training frames."""
        if structure.max_bond_error <= STRAINED_BOND_ERROR_NM and structure.max_overlap <= STRAINED_OVERLAP:
            return False
        if not self.is_fitted_to_frames:
            return True
        # This takes up to a second, and most structures do not need it.
        self._max_training_strain = self._max_training_strain or self.latent_space.measure_max_strain()
        training_bond_error, training_overlap = self._max_training_strain
        return not (
            structure.max_bond_error <= max(STRAINED_BOND_ERROR_NM, training_bond_error)
            and structure.max_overlap <= max(STRAINED_OVERLAP, training_overlap)
        )

    def relax_structure(self) -> None:
        """Minimize the energy of `decoded` in the background. The result is dropped if the display has changed."""
        self.session.require_run()
        decoded = self.decoded

        def show_result(positions: Array) -> None:
            if self.decoded is decoded and self.session.run is self.run:
                self.decoded = self.decode_point(decoded.point, positions, is_relaxed=True)

        self.session.pause()
        structure = md.Trajectory(decoded.positions, self.topology)
        self.session.start_background_task(show_result, jobs.relax_structure, structure)

    def sample_conditional_positions(self) -> Array:
        """Draws from p(x | z) at the decoded point, superposed onto its structure."""
        return superpose_positions(
            self.run.decode(self.decoded.point, CONDITIONAL_SAMPLE_COUNT).xyz, self.decoded.positions
        )

    def get_nearest_frame_positions(self) -> Array:
        """As (1, atoms, 3), superposed onto the decoded structure."""
        positions = self.dataset.frames.xyz[[self.decoded.nearest_frame_index]]
        return superpose_positions(self.estimator.featurizer.canonicalize_hydrogens(positions), self.decoded.positions)

    def _forward_topics(self, sources: list[Topic], targets: list[Topic]) -> None:
        self.session.subscribe(lambda: self.dispatcher.publish(*targets), *sources, call_now=False)

    def _adapt_to_estimator(self) -> None:
        dimensions = self.estimator.dimensions
        if self._picked_point is not None and len(self._picked_point) != dimensions:
            self._picked_point = None
        if max(self.axes) >= dimensions:
            self.axis_pair = DEFAULT_AXIS_PAIR
        if self.residue not in self.residue_labels:
            self.residue = None

    def _update_step(self) -> None:
        self.run = self.session.get_run(MoleculeRun)
        self.measured_dataset = self.estimator.get_measured_dataset(self.run.history)
        self.latent_space = self.run.latent_space
        self.interpretation = LatentInterpretation(self.latent_space, self.measured_dataset)
        self._film_positions = None
        self._update_decoded()
        if self.measured_dataset is not self._previous_dataset:
            self._previous_dataset = self.measured_dataset
            self._max_training_strain = None
            self.frames.reset_for_new_dataset()
            self.dispatcher.publish(Selection.data_changed)

    def _update_decoded(self) -> None:
        point = self.latent_space.max_density_point if self._picked_point is None else self._picked_point
        self.decoded = self.decode_point(point, self._film_positions)

    def _update_prediction_options(self) -> None:
        options = (
            {} if self.residue is None else dict.fromkeys(RESIDUE_OBSERVABLES, PredictionOptions(residue=self.residue))
        )
        self.session.set_prediction_options(options)

    def _update_residue(self) -> None:
        self._update_decoded()
        self.dispatcher.publish(Selection.data_changed, Selection.prediction_changed)
