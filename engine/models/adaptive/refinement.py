"""Adaptive sequential refinement: alternately add the kernel with the maximum gain, and refit the model."""

import numpy as np

from engine.core.stopping import StopCode, StopReason, TrainingSteps
from engine.core.types import Array
from engine.models.adaptive.em import VariationalEM
from engine.models.adaptive.gain import GRID_SEARCH_CELL_COUNT, KernelProposal, propose_kernel
from engine.models.adaptive.measures import Measure
from engine.models.adaptive.quadrature import HeldOutQuadrature
from engine.models.adaptive.snapshot import AdaptiveSnapshot

# The potential is updated alone first. Otherwise the map would compensate for the potential's remaining error.
POTENTIAL_STEP_COUNT = 3
JOINT_STEP_COUNT = 4
MIN_LOG_EVIDENCE_INCREASE = 1.0
MAX_PENDING_KERNEL_COUNT = 4


def iterate_refinements(
    em: VariationalEM, max_kernel_count: int, rng: np.random.Generator
) -> TrainingSteps[AdaptiveSnapshot]:
    """Yield the model with a flat potential, and then one snapshot per kernel.

    A snapshot that does not increase the evidence is pending until a later one does, so the last is always the best.
    """
    em.run_step()
    held_out_quadrature = HeldOutQuadrature(em.model.potential, rng)
    best_snapshot = _create_snapshot(em, held_out_quadrature, proposal=None)
    yield best_snapshot
    pending_snapshots: list[AdaptiveSnapshot] = []
    for _ in range(max_kernel_count):
        prior = em.quadrature.compute_measure(em.model.potential)
        proposal = propose_kernel(em.posteriors.aggregate, prior, em.posteriors.means)
        em.add_kernel(proposal.kernel)
        for _ in range(POTENTIAL_STEP_COUNT):
            em.run_step(is_map_fixed=True)
        for _ in range(JOINT_STEP_COUNT):
            em.run_step()
        snapshot = _create_snapshot(em, held_out_quadrature, proposal)
        pending_snapshots.append(snapshot)
        if snapshot.log_evidence > best_snapshot.log_evidence + MIN_LOG_EVIDENCE_INCREASE:
            yield from pending_snapshots
            best_snapshot = snapshot
            pending_snapshots = []
        elif len(pending_snapshots) == MAX_PENDING_KERNEL_COUNT:
            message = f"{MAX_PENDING_KERNEL_COUNT} more kernels did not increase the evidence"
            return StopReason(StopCode.CONVERGED, message)
    return StopReason(StopCode.LIMIT_REACHED, f"the limit of {max_kernel_count} kernels was reached")


def _create_snapshot(
    em: VariationalEM, held_out_quadrature: HeldOutQuadrature, proposal: KernelProposal | None
) -> AdaptiveSnapshot:
    potential = em.model.potential
    posterior_plane = _downsample_plane(em.posteriors.aggregate)
    log_normalizer_bias = held_out_quadrature.estimate_log_normalizer(potential) - potential.log_normalizer
    return AdaptiveSnapshot(
        model=em.model,
        points=em.posteriors.means.astype(np.float32),
        prior_plane=_downsample_plane(em.quadrature.compute_measure(potential)),
        posterior_plane=posterior_plane,
        gain_map=np.zeros_like(posterior_plane) if proposal is None else proposal.gain_map.astype(np.float32),
        gain=0.0 if proposal is None else proposal.gain,
        log_likelihood=em.compute_elbo() - log_normalizer_bias,
        log_evidence=em.compute_log_evidence() - log_normalizer_bias * em.data.effective_frame_count,
    )


def _downsample_plane(measure: Measure) -> Array:
    """Sum the mass into the cells of the gain map."""
    mass = measure.compute_plane()
    row_count, column_count = mass.shape
    block_size = row_count // GRID_SEARCH_CELL_COUNT
    blocks = mass.reshape(GRID_SEARCH_CELL_COUNT, block_size, min(column_count, GRID_SEARCH_CELL_COUNT), -1)
    return blocks.sum(axis=(1, 3)).astype(np.float32)
