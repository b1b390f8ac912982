"""The fitted model of a liquid: a potential between beads, and a map from beads to atoms."""

from dataclasses import dataclass, replace
from typing import Self, cast

import mdtraj as md
import numpy as np

from engine.core.constants import KJ_PER_MOL_K
from engine.core.errors import InputError, require_positive
from engine.core.parallel import map_on_threads
from engine.core.types import Array, Progress
from engine.forcefields.backmapping import Backmapper
from engine.forcefields.chains import MetropolisChains
from engine.forcefields.configurations import create_initial_configuration, wrap_positions
from engine.forcefields.energy import compute_bead_energies
from engine.forcefields.mapping import BeadMapping
from engine.forcefields.potential import FunctionalForm, ThreeBodyTerm

MAX_SAMPLED_POSITION_COUNT = 100_000_000
EQUILIBRATION_ROUND_COUNT = 12
SWEEPS_PER_SAMPLE = 12
SAMPLES_PER_BATCH = 100
# An independent random stream of the caller's seed.
BACKMAPPING_STREAM = 1


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LiquidModel:
    """Implements `BeadModel`, which documents the methods."""

    mapping: BeadMapping
    backmapper: Backmapper
    form: FunctionalForm
    parameters: Array
    """The vector whose parts `ForceFieldParameters` names."""
    map_width: float
    """The standard deviation of a center of mass about its bead, in nm."""
    temperature: float | None

    @property
    def energy_unit(self) -> str:
        return get_energy_unit(self.temperature)

    @property
    def thermal_energy(self) -> float:
        return 1.0 if self.temperature is None else KJ_PER_MOL_K * self.temperature

    @property
    def three_body_term(self) -> ThreeBodyTerm:
        term = self.form.tabulate_potential(self.parameters).three_body
        return term._replace(prefactor=term.prefactor * self.thermal_energy)

    @property
    def max_sample_count(self) -> int:
        return MAX_SAMPLED_POSITION_COUNT // self.mapping.trajectory.n_atoms

    def convert_to_molar_energy(self, temperature: float | None) -> Self:
        if self.temperature is not None:
            if temperature not in (None, self.temperature):
                raise InputError(
                    f"The potential holds only at the frames' {self.temperature:g} K, "
                    f"not at a `temperature` of {temperature:g} K."
                )
            return self
        if temperature is None:
            raise InputError("The potential is in kT. Give the `temperature` of the frames, in K.")
        require_positive("`temperature`", temperature, "K")
        return replace(self, temperature=temperature)

    def compute_pair_potential(self, distances: Array) -> Array:
        return self.thermal_energy * self.form.compute_pair_potential(distances, self.parameters)

    def compute_energies(self, bead_positions: Array) -> Array:
        energies = compute_bead_energies(self.form, self.parameters, bead_positions, self.mapping.mean_box)
        return self.thermal_energy * energies

    def sample_bead_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        start = create_initial_configuration(self.mapping, self.mapping.molecule_count, rng)
        chains = MetropolisChains(self.form, start.positions, start.box, rng)
        chains.equilibrate(self.parameters, EQUILIBRATION_ROUND_COUNT)
        batches = []
        for completed_count in range(0, sample_count, SAMPLES_PER_BATCH):
            progress("Sampling", completed_count, sample_count)
            batch_size = min(SAMPLES_PER_BATCH, sample_count - completed_count)
            batches.append(chains.sample_positions(self.parameters, batch_size, SWEEPS_PER_SAMPLE))
        return wrap_positions(np.concatenate(batches), chains.box)

    def sample_positions(self, sample_count: int, rng: np.random.Generator, progress: Progress) -> Array:
        bead_positions = self.sample_bead_positions(sample_count, rng, progress)
        sample_rngs = _create_backmapping_rng(rng).spawn(sample_count)

        def backmap_sample(index: int) -> Array:
            centers = sample_rngs[index].normal(bead_positions[index], self.map_width)
            return self.backmapper.reconstruct_atoms(centers, self.mapping.mean_box, sample_rngs[index])

        positions = np.empty((sample_count, self.mapping.trajectory.n_atoms, 3), np.float32)
        for index, atom_positions in enumerate(map_on_threads(backmap_sample, range(sample_count))):
            positions[index] = atom_positions
            progress("Backmapping", index + 1, sample_count)
        return positions

    def create_trajectory(self, positions: Array) -> md.Trajectory:
        trajectory = md.Trajectory(positions, self.mapping.trajectory.topology)
        trajectory.unitcell_vectors = np.tile(self.mapping.mean_box, (len(positions), 1, 1))
        return trajectory


def get_energy_unit(temperature: float | None) -> str:
    return "kT" if temperature is None else "kJ/mol"


def _create_backmapping_rng(rng: np.random.Generator) -> np.random.Generator:
    """It depends only on the seed of `rng`, and not on its state."""
    seed = cast(int, cast(np.random.SeedSequence, rng.bit_generator.seed_seq).entropy)
    return np.random.default_rng([seed, BACKMAPPING_STREAM])
