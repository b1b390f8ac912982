"""The run of a coarse-grained force field for a liquid."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from engine.core.errors import InputError, require_integer, require_seed
from engine.core.types import Array, Progress, ignore_progress
from engine.models.protocols.beads import BeadModel
from engine.runs.exporter_registry import create_structure_widget
from engine.runs.run import Run

if TYPE_CHECKING:
    import openmm


class LiquidRun(Run[BeadModel]):
    """A run of the liquid model, which has one bead for each molecule."""

    @property
    def energy_unit(self) -> str:
        """The unit of `energy` and `pair_potential`: ``"kJ/mol"``, or ``"kT"`` if the fit had no temperature."""
        return self.model.energy_unit

    def sample_beads(self, count: int, *, seed: int = 0, progress: Progress = ignore_progress) -> Array:
        """Draw coarse configurations from the fitted potential, by Metropolis Monte Carlo.

        Parameters
        ----------
        count : int
            The number of configurations.
        seed : int
            The same seed gives the same configurations.
        progress : callable, optional
            Called with the task's name, the completed count and the total count.

        Returns
        -------
        numpy.ndarray
            Positions in nm, of shape (count, molecules, 3), wrapped into the mean box of the training frames.
        """
        require_integer("`count`", count, 1, self.model.max_sample_count)
        require_seed(seed)
        return self.model.sample_bead_positions(count, np.random.default_rng(seed), progress)

    def energy(self, beads: ArrayLike) -> Array:
        """Evaluate the fitted potential, with its pair and three-body terms.

        Parameters
        ----------
        beads : array_like
            Positions in nm, of shape (configurations, beads, 3), in the mean box of the training frames.

        Returns
        -------
        numpy.ndarray
            The energy of each configuration, in `energy_unit`.

        Raises
        ------
        InputError
            If `beads` has another shape, or is not finite.
        """
        positions = np.asarray(beads, dtype=float)
        if positions.shape[2:] != (3,):
            raise InputError(f"`beads` must have the shape (configurations, beads, 3), not {positions.shape}.")
        if not np.isfinite(positions).all():
            raise InputError("`beads` must hold only finite positions.")
        return self.model.compute_energies(positions)

    def pair_potential(self, distances: ArrayLike) -> Array:
        """Evaluate the fitted pair potential u(r).

        Parameters
        ----------
        distances : array_like
            In nm, of any shape.

        Returns
        -------
        numpy.ndarray
            In `energy_unit`. It is 0 from the cutoff on.
        """
        array = np.atleast_1d(np.asarray(distances, dtype=float))
        return self.model.compute_pair_potential(array.ravel()).reshape(array.shape)

    def openmm_system(self, temperature: float | None = None) -> openmm.System:
        """Express the fitted potential as an OpenMM system.

        Parameters
        ----------
        temperature : float, optional
            The temperature of the frames in K, if the fit had none.

        Returns
        -------
        openmm.System
            With one particle for each molecule, in the mean box of the training frames.

        Raises
        ------
        InputError
            If the temperature or the molecular mass is unknown, or `temperature` differs from that of the fit.
        """
        from engine.exporters.openmm_beads import create_bead_system

        return create_bead_system(self.model, temperature)

    def nglview(self, count: int = 10) -> object:
        """Show new atomistic samples in a notebook.

        Parameters
        ----------
        count : int
            The number of samples.

        Returns
        -------
        nglview.NGLWidget
            With one frame for each sample.
        """
        return create_structure_widget(self.sample(count))
