import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.data.measurements import load_table
from engine.data.options import TableOptions

ROWS = [
    ("Müller", 298.15, 25.389, 0.1),
    ("Müller", 373.15, 31.219, 0.2),
    ("B; 2", 473.15, 38.055, 0.2),
    ("B; 2", 1100.0, 70.39, 0.25),
]
TEMPERATURES = [("temperature (K)", 0), ("T [°C]", 273.15), ("T/K", 0), ("temp_degC", 273.15), ("Temperature, K", 0)]
VISCOSITIES = [
    ("viscosity (µPa s)", 1),
    ("η / Pa·s", 1e6),
    ("Viscosity [µP]", 0.1),
    ("viscosity_uPa_s", 1),
    ("eta (10^-5 Pa.s)", 10),
]


def load_viscosities(path, **options):
    return load_table(path, "viscosity", ["temperature"], TableOptions(**options), has_units=True)


def assert_expected_rows(table):
    assert [label.casefold() for label in table.group_labels[:, 0]] == [label.casefold() for label, *_ in ROWS]
    temperatures, viscosities, percentages = np.array([numbers for _, *numbers in ROWS]).T
    np.testing.assert_array_equal(np.c_[table.conditions, table.values], np.c_[temperatures, viscosities])
    np.testing.assert_allclose(table.uncertainties, viscosities * percentages / 100)


def save_workbook(path, rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)


def save_delimited(path, rows, *, delimiter, decimal_mark, encoding):
    def format_cell(cell):
        return cell if isinstance(cell, str) else f"{cell:.12g}".replace(".", decimal_mark)

    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(format_cell, row) for row in rows)
    path.write_bytes(text.getvalue().encode(encoding))


@given(
    temperature=st.sampled_from(TEMPERATURES),
    viscosity=st.sampled_from(VISCOSITIES),
    dialect=st.sampled_from([(",", "."), ("\t", "."), (";", ","), ("\t", ","), (",", ","), ("xlsx", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    change_case=st.sampled_from([str, str.upper, str.lower]),
    preamble=st.lists(
        st.sampled_from([[], ["# a comment, with commas"], ["Viscosity of krypton"], ["", "", ""]]), max_size=3
    ),
    column_order=st.permutations(range(4)),
    rows=st.permutations(ROWS),
)
def test_values_are_independent_of_layout_units_and_dialect(
    tmp_path_factory, temperature, viscosity, dialect, encoding, change_case, preamble, column_order, rows
):
    temperature_heading, temperature_offset = temperature
    viscosity_heading, viscosity_unit = viscosity
    delimiter, decimal_mark = dialect
    headings = [change_case(text) for text in ("Laboratory", temperature_heading, viscosity_heading, "uncertainty (%)")]
    body = [
        [label, kelvin - temperature_offset, value / viscosity_unit, percentage]
        for label, kelvin, value, percentage in rows
    ]
    grid = [[row[column] for column in column_order] for row in [headings, *body]]
    grid = [*preamble, *grid[:3], [], ["# checked"], *grid[3:], ["Source: our own notes"]]
    path = tmp_path_factory.mktemp("tables") / ("table.xlsx" if delimiter == "xlsx" else "table.csv")
    if delimiter == "xlsx":
        save_workbook(path, grid)
    else:
        save_delimited(path, grid, delimiter=delimiter, decimal_mark=decimal_mark, encoding=encoding)
    assert_expected_rows(load_viscosities(path))


def test_cp1252_text_with_a_unit_row_and_percent_signs(tmp_path):
    lines = ["lab\tT\tviscosity\terror", "\t[K]\t[µPa s]\t", *("{}\t{}\t{}\t{} %".format(*row) for row in ROWS)]
    (tmp_path / "table.txt").write_bytes("\r\n".join(lines).encode("cp1252"))
    assert_expected_rows(load_viscosities(tmp_path / "table.txt"))


@pytest.fixture
def two_sheet_path(tmp_path):
    workbook = openpyxl.Workbook()
    for sheet in (workbook.active, workbook.create_sheet("second")):
        sheet.append(["group", "T (K)", "viscosity (uPa s)", "uncertainty (%)"])
        for *row, percentage in ROWS:
            sheet.append([*row, percentage / 100])
            sheet.cell(sheet.max_row, 4).number_format = "0.00%"
    workbook.save(tmp_path / "table.xlsx")
    return tmp_path / "table.xlsx"


def test_several_sheets_raise_input_error(two_sheet_path):
    with pytest.raises(InputError, match=r"Several sheets .* `sheet`"):
        load_viscosities(two_sheet_path)


def test_selected_sheet_with_percentage_cells(two_sheet_path):
    assert_expected_rows(load_viscosities(two_sheet_path, sheet="second"))


def test_average_replicates_weights_by_inverse_variance():
    columns = {"T (K)": [300, 300, 400], "viscosity (uPa s)": [20, 25, 30], "error (uPa s)": [1, 2, 3]}
    table = load_viscosities(columns).average_replicates()
    np.testing.assert_allclose(table.values, [21, 30])
    np.testing.assert_allclose(table.uncertainties**2, [4 + 0.8, 9])


@pytest.mark.parametrize(
    ("pressure", "bars"), [("P (bar)", 2), ("pressure [atm]", 2.0265), ("p/Pa", 2e-5), ("P (MPa)", 20)]
)
@pytest.mark.parametrize(
    ("diffusion", "factor"), [("D (cm²/s)", 1), ("self-diffusion (m^2 s^-1)", 1e4), ("D / 10⁻⁹ m2/s", 1e-5)]
)
def test_diffusion_and_pressure_units_are_converted(pressure, bars, diffusion, factor):
    columns = {"T (K)": [100, 200, 300], pressure: [2, 2, 2], diffusion: [1, 2, 3]}
    table = load_table(columns, "diffusion", ["temperature", "pressure"], has_units=True)
    np.testing.assert_allclose([table.conditions[0, 1], table.values[0]], [bars, factor])


@pytest.mark.parametrize(
    ("heading", "row", "message", "resolving_options"),
    [
        (
            "lab,T,viscosity (uP)",
            "a,300,250",
            "'T' .* has no unit. Give it with `units`, as in temperature=",
            {"units": {"temperature": "K"}},
        ),
        (
            "lab,T (K),viscosity (uP),eta (Pa s)",
            "a,300,250,1",
            "Several columns .* viscosity",
            {"columns": {"viscosity": "viscosity"}},
        ),
        ("lab,heat (K),viscosity (uP)", "a,300,250", "No row .* `columns`", {"columns": {"temperature": "heat"}}),
        ("lab,T (K),viscosity (uP)", 'a,"1,300",250.5', "unclear if the comma in '1,300'", {"decimal": "."}),
        ("lab;T (K);viscosity (uP)", "a;1.300;250,5", "unclear if the comma", {"decimal": ","}),
        ("lab,T (K),viscosity (uP),error", "a,300,250,1", "'error' .* has no unit", {"units": {"uncertainty": "%"}}),
        ("lab,source,T (K),viscosity (uP)", "a,x,300,250", "could be the group: lab, source", {"group": "lab"}),
        ("lab,T (K),viscosity (uP)", "a,300,250,5", "Line 2 .* more cells", None),
        ("lab,T (K),viscosity (uP)", "a,-300,250", "Line 2 .* not a valid temperature", None),
        ("lab,T (K),viscosity (uP)", "a,300,=1+1", "Line 2 .* is not a number", None),
        ("lab,T (K),viscosity (uP)", "", "number of measurements", None),
    ],
)
def test_ambiguous_table_raises_input_error_until_an_option_resolves_it(
    tmp_path, heading, row, message, resolving_options
):
    (tmp_path / "table.csv").write_text("\n".join([heading, row, row, row.replace("a", "b")]))
    with pytest.raises(InputError, match=message):
        load_viscosities(tmp_path / "table.csv")
    if resolving_options:
        assert load_viscosities(tmp_path / "table.csv", **resolving_options).conditions[0, 0] in {300, 1300}
