import numpy as np
import pytest

import engine
from engine import InputError
from tests.support.ising_runs import fit_sweep, sample_sweep_spins
from tests.support.run_assertions import assert_same_run


@pytest.fixture(scope="module")
def spins():
    return sample_sweep_spins()[1, :5]


def test_save_load_round_trip(tmp_path):
    fit_sweep().save(tmp_path / "fit.grain")
    assert_same_run(engine.load(tmp_path / "fit.grain"), fit_sweep())


def test_stop_reason_is_completed():
    assert fit_sweep().info()["stop_reason"] == "completed"


def test_input_description_counts_the_fields():
    assert fit_sweep().estimator.describe_input() == "64 spins · 200 of 200 configurations at each of 3 fields"


@pytest.mark.parametrize("separator", [" ", ",", ";", "\t"])
@pytest.mark.parametrize("has_header", [False, True])
def test_text_file_gives_the_same_spins(spins, tmp_path, separator, has_header):
    rows = spins.tolist()
    if has_header:
        rows.insert(0, [f"site{site}" for site in range(64)])
    text = "\r\n".join(separator.join(map(str, row)) for row in rows)
    path = tmp_path / "Spins.CSV"
    path.write_text(text + "\r\n\r\n", encoding="utf-8-sig", newline="")
    np.testing.assert_array_equal(engine.train(path, model="ising").result().data.values, spins[None])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.eye(8), {}, r"\+1 or -1, but site 2 of configuration 1 holds 0.0. If 0 means down"),
        (np.full((8, 8), np.nan), {}, "holds nan"),
        (np.ones((8, 10)), {"ratio": 4}, "10 sites, which `ratio=4` does not divide"),
        (np.ones((8, 8)), {"ratio": 8}, "fewer than 2 coarse spins"),
        (np.ones((8, 8)), {"bodies": 4}, "`bodies` must be between 1 and 3"),
        (np.ones(8), {}, "shape"),
        (np.ones((2, 8)), {}, "Too few"),
        (np.ones((8, 8)), {"fields": [0, 1]}, "1 different fields"),
        (np.ones((8, 8)), {"cutoff": 1}, "no setting `cutoff`"),
    ],
)
def test_invalid_input_raises_input_error(data, options, message):
    with pytest.raises(InputError, match=message):
        engine.fit(data, model="ising", **options)


def test_pickled_array_raises_input_error(tmp_path):
    np.save(tmp_path / "spins.npy", np.ones((8, 8), dtype=object))
    with pytest.raises(InputError, match="Cannot read"):
        engine.fit(tmp_path / "spins.npy", model="ising")


def test_invalid_first_configuration_is_not_parsed_as_a_header(tmp_path):
    (tmp_path / "spins.csv").write_text("0,1,2,3\n1,nan,1,1\n" + "1,-1,1,1\n" * 5)
    with pytest.raises(InputError, match="site 2 of configuration 1 holds nan"):
        engine.fit(tmp_path / "spins.csv", model="ising")
