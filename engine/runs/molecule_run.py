"""The run of a latent-variable model of one molecule."""

from functools import cached_property
from typing import TYPE_CHECKING

import mdtraj as md
import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.latent_path import is_evenly_spaced
from engine.analysis.latent_space import LatentSpace
from engine.core.errors import InputError, require_between, require_integer, require_seed
from engine.core.types import Array, Summary
from engine.data.loading import load_matching_frames
from engine.data.sources import Sources
from engine.models.molecule.predictor import MoleculePredictor
from engine.models.molecule.sample_check import SampleCheck
from engine.models.molecule.trajectory_estimator import TrajectoryEstimator
from engine.models.protocols.encoder import MolecularEncoderModel
from engine.models.protocols.latent import LatentVariableModel
from engine.runs.exporter_registry import create_structure_widget
from engine.runs.run import Run

if TYPE_CHECKING:
    import openmm

MAX_WAYPOINT_COUNT = 100
MAX_PATH_POINT_COUNT = 100_000


class MoleculeRun(Run[LatentVariableModel]):
    """A run of adaptive refinement, of the autoencoder, or of a molecule learned from its force field."""

    @cached_property
    def latent_space(self) -> LatentSpace:
        return LatentSpace(self.model, self.data)

    def info(self) -> Summary:
        """Summarize the run.

        Returns
        -------
        dict
            As for any run. For a fit to frames, ``"sample_check"`` compares samples with held-out frames.
        """
        summary = super().info()
        if isinstance(self.estimator, TrajectoryEstimator):
            check = self.sample_check
            summary["sample_check"] = None if check is None else check.summarize()
        return summary

    @property
    def sample_check(self) -> SampleCheck | None:
        # None without frames, or with too few to hold any out.
        predictor = self.predictor if isinstance(self.estimator, TrajectoryEstimator) else None
        return predictor.sample_check if isinstance(predictor, MoleculePredictor) else None

    def encode(self, structures: Sources) -> Array:
        """Map structures to the latent space.

        Parameters
        ----------
        structures : path, mdtraj.Trajectory, MDAnalysis object or numpy.ndarray
            They hold the model's atoms, or all those of the run's input. Arrays are in nm.

        Returns
        -------
        numpy.ndarray
            The posterior mean of z for each structure, of shape (structures, dimensions).
        """
        if isinstance(structures, np.ndarray) and structures.ndim == 2:
            structures = structures[None]
        return self.model.encode_frames(load_matching_frames(structures, self.data))

    def decode(self, points: ArrayLike, draws: int = 0, *, seed: int = 0, smooth: bool | None = None) -> md.Trajectory:
        """Map latent points to atomistic structures.

        Parameters
        ----------
        points : array_like
            Of shape (points, dimensions), or (dimensions,) for one.
        draws : int
            The number of draws from p(x | z) at each point. With 0, each point gives its typical structure.
        seed : int
            The same seed gives the same draws.
        smooth : bool, optional
            Whether to decode the points as one continuous film, instead of each by itself. By default, ten or more
            evenly spaced points are a film, such as those of `path`. It needs `draws=0`.

        Returns
        -------
        mdtraj.Trajectory
            The structures, superposed, in the order of the points.
        """
        points = self.model.validate_points(points)
        require_integer("`draws`", draws, 0, self.model.max_sample_count // len(points))
        require_seed(seed)
        if smooth and draws:
            raise InputError("`smooth` needs `draws=0`, since draws are independent of each other.")
        if draws == 0:
            is_film = is_evenly_spaced(points) if smooth is None else smooth and len(points) > 1
            decode = self.model.decode_path if is_film else self.model.decode_latent
            return self.model.create_trajectory(decode(points))
        positions = self.model.decode_latent(np.repeat(points, draws, axis=0), np.random.default_rng(seed))
        return self.model.create_trajectory(positions)

    def free_energy(self, points: ArrayLike) -> Array:
        """Evaluate the free energy −ln p(z).

        Parameters
        ----------
        points : array_like
            Of shape (points, dimensions).

        Returns
        -------
        numpy.ndarray
            In kT, relative to the most probable training frame.
        """
        return self.latent_space.compute_relative_free_energy(self.model.validate_points(points))

    def path(self, waypoints: ArrayLike, count: int = 60, *, least_free_energy: bool = False) -> Array:
        """Connect latent points by a path, for `decode` and `free_energy`.

        Parameters
        ----------
        waypoints : array_like
            From 2 to 100 points, of shape (points, dimensions).
        count : int
            The number of evenly spaced points to return.
        least_free_energy : bool
            Whether to minimize ∫ exp(F) ds, which crosses each barrier near its saddle point. By default,
            the segments are straight.

        Returns
        -------
        numpy.ndarray
            Of shape (count, dimensions).
        """
        waypoints = self.model.validate_points(waypoints)
        require_between("The number of `waypoints`", len(waypoints), 2, MAX_WAYPOINT_COUNT)
        require_integer("`count`", count, 2, MAX_PATH_POINT_COUNT)
        return self.latent_space.compute_path(waypoints, count, minimize_free_energy=least_free_energy)

    def atom_noise(self, point: ArrayLike) -> Array:
        """Estimate how far the decoder's noise displaces each atom.

        Parameters
        ----------
        point : array_like
            One latent point.

        Returns
        -------
        numpy.ndarray
            Each atom's root-mean-square fluctuation under p(x | z), in nm.
        """
        return self.latent_space.compute_atom_fluctuations(self.model.validate_points(point)[0])

    def geometry(self, structures: md.Trajectory) -> dict[str, Array]:
        """Check the bond lengths and steric overlaps of structures against those of the training frames.

        Parameters
        ----------
        structures : mdtraj.Trajectory
            They hold the model's atoms.

        Returns
        -------
        dict of str to numpy.ndarray
            For each structure, ``"bond_error"`` is the largest deviation of a bond from its mean length, in nm.
            ``"overlap"`` is the deepest overlap of two atoms, as a fraction of their contact distance.
        """
        restraints = self.model.featurizer.restraints
        return {
            "bond_error": restraints.compute_max_bond_errors(structures.xyz),
            "overlap": restraints.compute_max_overlaps(structures.xyz),
        }

    def openmm_variables(self) -> list[openmm.CustomCVForce]:
        """Express the learned collective variables as OpenMM forces.

        Returns
        -------
        list of openmm.CustomCVForce
            For each variable, a force whose energy is its value, as `openmm.app.BiasVariable` takes it.

        Raises
        ------
        InputError
            If the model has no differentiable encoder, as in adaptive refinement.
        """
        from engine.exporters.openmm_variables import create_variable_forces

        if not isinstance(self.model, MolecularEncoderModel):
            raise InputError(f"The {self.model_name} model has no differentiable encoder. Fit with `model=vae`.")
        return create_variable_forces(self.model)

    def nglview(self, points: ArrayLike | None = None, *, count: int = 50) -> object:
        """Show structures in a notebook.

        Parameters
        ----------
        points : array_like, optional
            Latent points to decode, such as a path. By default, new samples are shown.
        count : int
            The number of those samples.

        Returns
        -------
        nglview.NGLWidget
            With one frame for each structure.
        """
        return create_structure_widget(self.sample(count) if points is None else self.decode(points))
