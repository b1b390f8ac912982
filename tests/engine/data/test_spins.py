import numpy as np
import pandas as pd
import pytest

from engine import InputError
from engine.data.options import SpinOptions
from engine.data.spins import load_spins


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")])
@pytest.mark.parametrize("has_labels", [False, True])
def test_text_tables_with_and_without_labels(tmp_path, rng, separator, encoding, has_labels):
    spins = rng.choice([-1, 1], (12, 8))
    pd.DataFrame(spins).to_csv(
        tmp_path / "spins.csv", sep=separator, encoding=encoding, header=has_labels, index=has_labels
    )
    np.testing.assert_array_equal(load_spins(tmp_path / "spins.csv").values[0], spins)


def test_spreadsheet_error_is_not_a_comment(tmp_path):
    (tmp_path / "spins.csv").write_text("1,-1,1,1\n" * 5 + "#DIV/0!,1,1,1\n" + "# checked\n" + "1,-1,1,1\n" * 5)
    with pytest.raises(InputError, match=r"Line 6 .* is not a number"):
        load_spins(tmp_path / "spins.csv")


def test_configurations_are_sorted_by_field(rng):
    spins = rng.choice([-1, 1], (2, 5, 8))
    dataset = load_spins(spins, SpinOptions(fields=[0.5, -0.5]))
    np.testing.assert_array_equal(dataset.values, spins[::-1])
    assert dataset.fields.tolist() == [-0.5, 0.5]


def test_added_configurations_follow_those_of_the_base(rng):
    spins = rng.choice([-1, 1], (12, 8))
    dataset = load_spins(spins[5:], base=load_spins(spins[:5]))
    np.testing.assert_array_equal(dataset.values[0], spins)
    assert dataset.available_frame_count == 12
