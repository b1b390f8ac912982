"""Metropolis chains of beads under the coarse-grained potential."""

from typing import NamedTuple

import numpy as np

from engine.core.parallel import divide_rounding_up, map_on_threads
from engine.core.types import Array
from engine.forcefields.metropolis import run_sweeps
from engine.forcefields.potential import FunctionalForm

# Independent of the number of cores, so that a seed gives the same result on every machine.
CHAIN_COUNT = 2
DEFAULT_SWEEPS_PER_SAMPLE = 3
SWEEPS_PER_EQUILIBRATION_ROUND = 24
INITIAL_STEP_SIZE_PER_CONTACT_DISTANCE = 0.15
TARGET_ACCEPTANCE_RATE = 0.3


class ChainSamples(NamedTuple):
    positions: Array
    """Of shape (samples, beads, 3). They are not wrapped into the box."""
    acceptance_rate: float


class MetropolisChains:
    """`CHAIN_COUNT` independent chains in one box. The step size adapts between calls, and never within one."""

    def __init__(self, form: FunctionalForm, start_positions: Array, box: Array, rng: np.random.Generator) -> None:
        self.form = form
        self.box = box
        self._positions = [start_positions.astype(float) for _ in range(CHAIN_COUNT)]
        self._rngs = rng.spawn(CHAIN_COUNT)
        self._step_size = INITIAL_STEP_SIZE_PER_CONTACT_DISTANCE * form.contact_distance

    def equilibrate(self, parameters: Array, round_count: int = 6) -> None:
        """The step size adapts after each round."""
        for _ in range(round_count):
            self.sample_positions(parameters, CHAIN_COUNT, SWEEPS_PER_EQUILIBRATION_ROUND)

    def sample_positions(
        self, parameters: Array, sample_count: int, sweeps_per_sample: int = DEFAULT_SWEEPS_PER_SAMPLE
    ) -> Array:
        """Of shape (sample_count, beads, 3): the samples of the first chain, followed by those of the next."""

        def advance_chain(chain_index: int) -> ChainSamples:
            return run_chain(
                self.form,
                parameters,
                self._positions[chain_index],
                self.box,
                step_size=self._step_size,
                sample_count=divide_rounding_up(sample_count, CHAIN_COUNT),
                sweeps_per_sample=sweeps_per_sample,
                rng=self._rngs[chain_index],
            )

        results = list(map_on_threads(advance_chain, range(CHAIN_COUNT)))
        acceptance_rate = np.mean([result.acceptance_rate for result in results])
        self._step_size = min(self._step_size * np.exp(acceptance_rate - TARGET_ACCEPTANCE_RATE), self.form.cutoff / 2)
        return np.concatenate([result.positions for result in results])[:sample_count]


def run_chain(
    form: FunctionalForm,
    parameters: Array,
    positions: Array,
    box: Array,
    *,
    step_size: float,
    sample_count: int,
    sweeps_per_sample: int,
    rng: np.random.Generator,
    restraint_centers: Array | None = None,
) -> ChainSamples:
    """Advance one chain, whose state `positions` is updated in place.

    Moves are uniform within ±`step_size`. With `restraint_centers`, each bead is instead restrained to its center by a
    Gaussian with a standard deviation of `step_size`.
    """
    samples = np.empty((sample_count, len(positions), 3))
    # Numba compiles the kernel once for each combination of memory layouts.
    acceptance_rate = run_sweeps(
        positions,
        np.ascontiguousarray(box),
        form.tabulate_potential(parameters),
        step_size=step_size,
        restraint_centers=np.empty((0, 3)) if restraint_centers is None else np.ascontiguousarray(restraint_centers),
        sweeps_per_sample=sweeps_per_sample,
        samples=samples,
        rng=rng,
    )
    return ChainSamples(samples, acceptance_rate)
