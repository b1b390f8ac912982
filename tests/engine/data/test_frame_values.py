import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from tests.support.datasets import (
    BIAS_OPTIONS,
    FRAME_TIMES,
    KT_AT_300_K,
    assert_bias_weights,
    compute_bias,
    load_input,
    load_timed_frames,
)


@pytest.fixture
def table_with_invalid_cells(tmp_path):
    invalid_cells = {10: "", 20: "#DIV/0!"}
    rows = [f"{compute_bias(time) / KT_AT_300_K},{invalid_cells.get(time, time)}\n" for time in FRAME_TIMES]
    path = tmp_path / "table.csv"
    path.write_text("logw,distance\n" + "".join(rows))
    return path


def test_invalid_cell_of_another_column_is_nan(frames, table_with_invalid_cells):
    dataset = load_timed_frames(frames, columns=table_with_invalid_cells, log_weights="logw")
    assert_bias_weights(dataset, compute_bias(FRAME_TIMES))
    np.testing.assert_array_equal(dataset.columns[1], np.where(np.isin(FRAME_TIMES, (10, 20)), np.nan, FRAME_TIMES))


def test_invalid_cell_of_the_weights_raises_input_error(frames, table_with_invalid_cells):
    with pytest.raises(InputError, match=r"Line 11 of .*, column 'distance'"):
        load_timed_frames(frames, columns=table_with_invalid_cells, log_weights="distance")


@pytest.mark.parametrize("convert", [np.asarray, list, pd.Series, lambda values: {"logw": values}])
def test_log_weights_accept_python_objects(frames, convert):
    dataset = load_timed_frames(frames, log_weights=convert(compute_bias(FRAME_TIMES) / KT_AT_300_K))
    assert_bias_weights(dataset, compute_bias(FRAME_TIMES))


@pytest.mark.parametrize("negative", ["−{}", "({})", "{}-"])
def test_spreadsheet_notations_of_negative_numbers(frames, tmp_path, negative):
    rows = "".join(f"{time},{negative.format(time / 20)}\n" for time in FRAME_TIMES)
    (tmp_path / "table.csv").write_text(f"distance,bias (kJ/mol)\n{rows}", encoding="utf-8")
    assert_bias_weights(
        load_timed_frames(frames, log_weights=tmp_path / "table.csv", temperature=300), -FRAME_TIMES / 20
    )


def test_bias_column_of_text_raises_input_error(frames, tmp_path):
    (tmp_path / "table.csv").write_text("distance,bias (kT)\n" + "1.5,#REF!\n" * 24)
    with pytest.raises(InputError, match="column 'bias"):
        load_timed_frames(frames, log_weights=tmp_path / "table.csv")


def test_columns_accept_a_data_frame_and_a_workbook(frames, tmp_path):
    times = np.arange(50.0)
    table = pd.DataFrame({"state": "open", "time": times, "opes.bias": compute_bias(times)})
    workbook = openpyxl.Workbook()
    for row in [["My run"], list(table), *table.to_numpy().tolist()]:
        workbook.active.append(row)
    workbook.save(tmp_path / "table.xlsx")
    for source in (table, tmp_path / "table.xlsx"):
        assert_bias_weights(load_timed_frames(frames, columns=source, **BIAS_OPTIONS), compute_bias(FRAME_TIMES))


@given(
    values=st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 2), min_size=10, max_size=12),
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("  ", "."), (", ", ".")]),
    title=st.sampled_from(["", "My run\n\n", "# made by hand\n", "Run 2 of 3\n"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
)
def test_columns_are_independent_of_dialect_and_encoding(
    training, tmp_path_factory, values, style, title, newline, encoding
):
    delimiter, decimal_mark = style
    rows = [
        ("state", "énergie", "w"),
        *[("open", *(repr(value).replace(".", decimal_mark) for value in row)) for row in values],
    ]
    path = tmp_path_factory.mktemp("table") / "Values.CSV"
    path.write_text(title + "".join(delimiter.join(row) + "\n" for row in rows) + "\n", encoding, newline=newline)
    dataset = load_input(training.xyz[: len(values)], training.topology, columns=path)
    assert (dataset.column_names, list(zip(*dataset.columns, strict=True))) == (("énergie", "w"), values)
