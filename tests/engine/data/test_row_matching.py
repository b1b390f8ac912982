import numpy as np
import pytest

from engine import InputError
from tests.support.datasets import (
    BIAS_OPTIONS,
    FRAME_TIMES,
    assert_bias_weights,
    compute_bias,
    load_input,
    load_timed_frames,
    write_bias,
)
from tests.support.input_files import NON_PERIODIC_BOUNDS, save_with_times, write_dump


@pytest.mark.parametrize(
    "times", [FRAME_TIMES, np.arange(0, 50, 2.0), np.arange(0, 80, 0.25)], ids=["equal", "step 0", "finer"]
)
def test_rows_match_by_time(frames, tmp_path, times):
    assert_bias_weights(
        load_timed_frames(frames, columns=write_bias(tmp_path / "COLVAR", times), **BIAS_OPTIONS),
        compute_bias(FRAME_TIMES),
    )


def test_restart_supersedes_earlier_and_partial_rows(frames, tmp_path):
    path = write_bias(tmp_path / "COLVAR", np.arange(0, 20.0))
    path.write_text(path.read_text() + "20 1 99\n21 1 99\n22 1 99\n23 1")
    write_bias(path, np.arange(20, 50.0))
    path.write_text(path.read_text() + "50.000000 5")
    assert_bias_weights(load_timed_frames(frames, columns=path, **BIAS_OPTIONS), compute_bias(FRAME_TIMES))


def test_last_frame_without_a_row_is_dropped(frames, tmp_path):
    dataset = load_timed_frames(frames, columns=write_bias(tmp_path / "COLVAR", FRAME_TIMES - 2), **BIAS_OPTIONS)
    assert_bias_weights(dataset, compute_bias(FRAME_TIMES[:-1]))
    assert "Left out 1 of the first or last frames" in dataset.notes[-1]


def test_colvars_rows_match_by_step(frames, top, tmp_path):
    dump = write_dump(tmp_path / "run.dump", 10 * frames.xyz, NON_PERIODIC_BOUNDS, first_step=1)
    header = "#       step  phi   E_harmonic1\n"
    rows = [f"{step:10d}  1.0e+00  {compute_bias(step) / 4.184:.8e}\n" for step in range(0, 2500, 50)]
    (tmp_path / "run.colvars.traj").write_text("".join([header, *rows[:20], header, *rows[20:]]))
    dataset = load_input(dump, top, log_weights=tmp_path / "run.colvars.traj", temperature=300, bias_unit="kcal/mol")
    assert_bias_weights(dataset, compute_bias(np.arange(100, 2500, 100)))


@pytest.fixture(params=[FRAME_TIMES + 0.5, 2 * FRAME_TIMES, FRAME_TIMES / 1000, FRAME_TIMES + 30, np.arange(24.0)])
def mismatched_times(request):
    return request.param


def test_mismatched_times_raise_input_error(frames, tmp_path, mismatched_times):
    with pytest.raises(InputError, match=r"times of .* disagree"):
        load_timed_frames(frames, columns=write_bias(tmp_path / "COLVAR", mismatched_times), **BIAS_OPTIONS)


def test_match_by_order_ignores_the_times(frames, tmp_path, mismatched_times):
    path = write_bias(tmp_path / "COLVAR", mismatched_times)
    dataset = load_timed_frames(frames, columns=path, match_by_order=True, **BIAS_OPTIONS)
    assert_bias_weights(dataset, compute_bias(mismatched_times))


@pytest.fixture
def replica_paths(training, tmp_path):
    return [save_with_times(tmp_path / f"{start}.xtc", training[start : start + 24], FRAME_TIMES) for start in (0, 100)]


def test_each_replica_matches_its_own_table(training, replica_paths, tmp_path):
    tables = [write_bias(tmp_path / f"COLVAR.{offset}", np.arange(49.0), offset) for offset in (0, 1)]
    dataset = load_input(replica_paths, training.topology, columns=tables, **BIAS_OPTIONS)
    assert_bias_weights(dataset, compute_bias(np.r_[FRAME_TIMES, FRAME_TIMES + 1]))


def test_one_table_for_two_replicas_raises_input_error(training, replica_paths, tmp_path):
    table = write_bias(tmp_path / "COLVAR", np.arange(49.0))
    with pytest.raises(InputError, match="one table for each replica"):
        load_input(replica_paths, training.topology, columns=table, **BIAS_OPTIONS)
