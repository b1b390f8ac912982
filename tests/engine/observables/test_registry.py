"""An observable is added from outside the package, with one class and one registration."""

import mdtraj as md
import numpy as np
import pytest

import engine
from engine.observables import registry
from engine.uncertainty.ensemble import MemberFactory
from tests.support.plugin.end_to_end import EndToEndDistance


@pytest.fixture(autouse=True)
def empty_registry(monkeypatch):
    monkeypatch.setattr(registry, "_observable_types", {})


def create_observable(compute_values, **attributes):
    members = {"compute_values": lambda self, trajectory: compute_values(trajectory), **attributes}
    return type("Custom", (engine.Observable,), members)


def compute_histogram(values, band):
    width = band.position[1] - band.position[0]
    edges = np.append(band.position - width / 2, band.position[-1] + width / 2)
    return np.histogram(values, edges)[0] / (len(values) * width)


def measure_end_to_end(frames):
    return np.linalg.norm(frames.xyz[:, 0] - frames.xyz[:, -1], axis=1)


def test_distance_gets_bins_around_its_values(run):
    engine.register_observable("end_to_end", EndToEndDistance)
    band = run.bands("end_to_end")
    distances = measure_end_to_end(run.data.frames)
    assert 0 < band.position[0] < distances.min() < distances.max() < band.position[-1] < 2
    np.testing.assert_allclose(band.observed, compute_histogram(distances, band))


def test_band_table_has_label_and_unit(run):
    engine.register_observable("end_to_end", EndToEndDistance)
    assert list(run.bands("end_to_end").to_columns())[:2] == ["end-to-end distance (nm)", "estimate (1/nm)"]


def test_estimate_matches_histogram_of_samples(run):
    heavy_pair = run.data.frames.topology.select("name O")
    engine.register_observable("oo", create_observable(lambda frames: md.compute_distances(frames, [heavy_pair])))
    band = run.bands("oo")
    expected = compute_histogram(md.compute_distances(run.sample(100_000, seed=9), [heavy_pair]), band)
    np.testing.assert_allclose(band.estimate, expected, atol=0.03 * expected.max())


def test_periodic_observable_reproduces_built_in_band(run):
    dihedral = create_observable(lambda frames: np.degrees(md.compute_phi(frames)[1]), period=360.0)
    engine.register_observable("own_phi", dihedral)
    np.testing.assert_allclose(run.bands("own_phi").upper, run.bands("phi").upper)


def test_new_observable_needs_no_refit(run, monkeypatch):
    run.bands("phi")
    monkeypatch.delattr(MemberFactory, "draw_member")
    engine.register_observable("end_to_end", EndToEndDistance)
    band = run.bands("end_to_end")
    assert (band.upper - band.lower).max() > 0


def test_value_at_upper_bound_is_counted(run):
    indicator = create_observable(lambda frames: md.compute_phi(frames)[1] < -2, bounds=(0, 1), default_bin_count=2)
    engine.register_observable("indicator", indicator)
    expected = np.mean(md.compute_phi(run.data.frames)[1] < -2)
    np.testing.assert_allclose(run.bands("indicator").observed / 2, [1 - expected, expected])


def test_observable_cannot_modify_training_frames(run):
    expected = run.data.frames.xyz.copy()
    engine.register_observable("moved", create_observable(lambda frames: frames.center_coordinates().xyz[:, 0, 0]))
    run.bands("moved")
    np.testing.assert_array_equal(run.data.frames.xyz, expected)


@pytest.mark.parametrize(
    ("compute_values", "message"),
    [(lambda frames: np.ones(3), "must return the shape"), (lambda frames: np.full(len(frames), np.nan), "not finite")],
)
def test_invalid_values_raise_input_error(run, compute_values, message):
    engine.register_observable("invalid", create_observable(compute_values))
    with pytest.raises(engine.InputError, match=message):
        run.bands("invalid")


def test_built_in_name_is_rejected():
    with pytest.raises(engine.InputError, match="built-in"):
        engine.register_observable("phi", EndToEndDistance)
