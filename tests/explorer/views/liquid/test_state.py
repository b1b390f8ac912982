import pytest


def test_link_point_round_trip(view):
    assert view.state.link_point == ()
    view.state.restore_point((0.28, 5.0))
    assert view.state.link_point == (0.28,)


def test_distance_is_clipped_to_rdf_range(view, run):
    view.state.select_distance(-1)
    assert view.state.distance == 0
    view.state.select_distance(100)
    assert view.state.distance == pytest.approx(run.bands("rdf").position[-1], abs=0.005)
