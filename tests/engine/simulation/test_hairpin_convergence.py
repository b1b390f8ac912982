"""Recomputes the table of docs/examples.md from the bundled trajectories."""

import json
from dataclasses import asdict
from pathlib import Path

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.core.paths import get_record_sidecar_path
from engine.data.examples import EXAMPLES
from engine.simulation.systems import HAIRPIN_DYNAMICS, HAIRPIN_SEQUENCE
from tests.support.examples import load_example_frames

PAGE_PATH = Path(__file__).parents[3] / "docs/examples.md"
# The residue indices of the donor and the acceptor. The cap ACE has index 0.
HYDROGEN_BONDS = ((1, 8), (8, 1), (3, 6), (6, 3))
PROLINE_INDEX = 4
FOLDED_THRESHOLD_NM = 0.4
UNFOLDED_THRESHOLD_NM = 0.7
BLOCK_COUNT = 8
RESAMPLE_COUNT = 10_000
INTERVAL_QUANTILES = (0.05, 0.95)


def compute_mean_distances(frames):
    residue = frames.topology.residue
    pairs = [(residue(donor).atom("N").index, residue(acceptor).atom("O").index) for donor, acceptor in HYDROGEN_BONDS]
    return md.compute_distances(frames, pairs).mean(axis=1)


def count_events(distances):
    """The folding and the unfolding events. Frames between the thresholds belong to neither state."""
    is_folded = distances < FOLDED_THRESHOLD_NM
    changes = np.diff(is_folded[is_folded | (distances > UNFOLDED_THRESHOLD_NM)].astype(int))
    return (changes > 0).sum(), (changes < 0).sum()


def format_population(is_folded, block_count):
    block_means = is_folded.reshape(block_count, -1).mean(axis=1)
    resampled_means = np.random.default_rng(0).choice(block_means, (RESAMPLE_COUNT, block_count)).mean(axis=1)
    lower, upper = np.quantile(resampled_means, INTERVAL_QUANTILES)
    return f"{is_folded.mean():.0%} ({100 * lower:.0f} to {100 * upper:.0f})"


def format_table_row(part, frames):
    distances = compute_mean_distances(frames)
    is_folded = distances < FOLDED_THRESHOLD_NM
    half_populations = [format_population(half, BLOCK_COUNT // 2) for half in np.split(is_folded, 2)]
    residue = frames.topology.residue
    previous, proline = residue(PROLINE_INDEX - 1), residue(PROLINE_INDEX)
    omega_atoms = [previous.atom("CA"), previous.atom("C"), proline.atom("N"), proline.atom("CA")]
    omegas = md.compute_dihedrals(frames, [[atom.index for atom in omega_atoms]])
    cis_count = (np.abs(omegas) < np.pi / 2).sum()
    cells = [part, format_population(is_folded, BLOCK_COUNT), *half_populations, *count_events(distances), cis_count]
    return f"| {' | '.join(map(str, cells))} |"


def test_event_count_ignores_recrossings_of_one_threshold():
    assert count_events(np.array([0.9, 0.5, 0.8, 0.3, 0.5, 0.3, 0.8, 0.3])) == (2, 1)


@pytest.mark.parametrize("part", EXAMPLES["hairpin"])
def test_manual_quotes_measured_convergence(part):
    assert format_table_row(part, load_example_frames("hairpin", part)) in PAGE_PATH.read_text(encoding="utf-8")


@pytest.mark.parametrize("part", EXAMPLES["hairpin"])
def test_bundled_record_has_current_settings(part):
    record = json.loads(get_record_sidecar_path(engine.example("hairpin", part)).read_text())
    expected = json.loads(json.dumps(asdict(HAIRPIN_DYNAMICS) | {"sequence": HAIRPIN_SEQUENCE}))
    del expected["platform"]
    assert {name: record[name] for name in expected} == expected
