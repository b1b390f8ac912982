import numpy as np
import pytest

from engine import InputError
from tests.support.datasets import (
    BIAS_OPTIONS,
    FRAME_TIMES,
    KT_AT_300_K,
    assert_bias_weights,
    compute_bias,
    load_timed_frames,
)

METADYNAMICS_COLUMNS = {
    "metad.bias": FRAME_TIMES,
    "metad.rbias": compute_bias(FRAME_TIMES),
    "wall.bias": FRAME_TIMES / 20,
}


@pytest.mark.parametrize(
    ("header", "row", "time_unit", "energy_unit"),
    [
        ("# time (ps) bias (kJ/mol)\n", "{} {}\n", 1, 1),
        ("# t_ns,V_bias [kcal/mol]\n", "{} {}\n", 1000, 4.184),
        ("Time [fs];Bias potential / kT\n", "{};{}\n", 1e-3, KT_AT_300_K),
        ('#"Time (ps)","Restraint Energy (kJ/mole)"\n', "{},{}\n", 1, 1),
        ('# gmx\n@ xaxis label "Time (ps)"\n@ yaxis label "(kJ/mol)"\n@ s0 legend "COM Pull En."\n', "{}\t{}\n", 1, 1),
    ],
)
def test_heading_gives_the_units_but_not_the_temperature(frames, tmp_path, header, row, time_unit, energy_unit):
    times = np.arange(50.0)
    path = tmp_path / "bias.txt"
    path.write_text(
        header + "".join(map(row.format, times / time_unit, compute_bias(times) / energy_unit, strict=True))
    )
    assert_bias_weights(load_timed_frames(frames, log_weights=path, bias_temperature=300), compute_bias(FRAME_TIMES))
    if energy_unit != KT_AT_300_K:
        with pytest.raises(InputError, match="`bias_temperature`"):
            load_timed_frames(frames, log_weights=path)


@pytest.mark.parametrize(
    "heading", ["bias", "metad.bias", "opes.rbias", "Vbias", "E_meta", "boost", "dV", "bias_energy"]
)
def test_bias_without_a_unit_raises_input_error(frames, heading):
    with pytest.raises(InputError, match="`bias_unit`"):
        load_timed_frames(
            frames, columns={heading: compute_bias(FRAME_TIMES)}, log_weights=heading, bias_temperature=300
        )


def test_unit_that_contradicts_the_heading_raises_input_error(frames):
    with pytest.raises(InputError, match="conflicting units"):
        load_timed_frames(
            frames,
            columns={"bias (kcal/mol)": FRAME_TIMES},
            log_weights="bias",
            bias_temperature=300,
            bias_unit="kJ/mol",
        )


@pytest.fixture
def metadynamics_dataset(frames):
    return load_timed_frames(frames, columns=METADYNAMICS_COLUMNS, **BIAS_OPTIONS | {"log_weights": "metad.bias"})


def test_rbias_replaces_bias(metadynamics_dataset):
    assert_bias_weights(metadynamics_dataset, compute_bias(FRAME_TIMES))


def test_summary_names_the_bias(metadynamics_dataset):
    expected = {"column": "metad.rbias", "unit": "kJ/mol", "temperature_k": 300}
    assert metadynamics_dataset.summarize(1)["weights"] == expected


def test_note_names_a_remaining_bias(metadynamics_dataset):
    assert "bias in wall.bias is not used" in metadynamics_dataset.notes[-1]
    assert "`log_weights=metad.rbias+wall.bias`" in metadynamics_dataset.notes[-1]


def test_note_names_every_bias_of_an_unweighted_dataset(frames):
    dataset = load_timed_frames(frames, columns=METADYNAMICS_COLUMNS)
    assert "bias in metad.rbias, wall.bias is not used" in dataset.notes[-1]


def test_biases_joined_by_plus_are_summed(frames):
    options = BIAS_OPTIONS | {"log_weights": "metad.rbias+wall.bias"}
    dataset = load_timed_frames(frames, columns=METADYNAMICS_COLUMNS, **options)
    assert_bias_weights(dataset, compute_bias(FRAME_TIMES) + FRAME_TIMES / 20)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0\n" * 23, {}, "23 rows, but there are 24 frames"),
        ("a b\n" + "0 1\n" * 24, {}, "has the columns a, b"),
        ("0\n" * 10 + "oops\n" + "0\n" * 13, {}, "Line 11"),
        ("0\n" * 23 + "nan\n", {}, "Line 24 .* finite number"),
        ("0\n" * 23 + "50\n", {}, "is 1.0 of 24 frames"),
        ("w\n" + "0,5\n" * 24, {}, "decimals with a point"),
        ("0\n" * 24, {"bias_temperature": -1}, "positive"),
        ("0\n" * 24, {"bias_unit": "eV"}, "Unknown `bias_unit`"),
    ],
)
def test_invalid_weights_raise_input_error(frames, tmp_path, text, options, message):
    (tmp_path / "weights.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        load_timed_frames(frames, log_weights=tmp_path / "weights.txt", **options)
