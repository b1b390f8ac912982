import pytest


def test_link_point_round_trip(view):
    assert view.state.link_point == ()
    view.state.restore_point((183, 0.364))
    assert view.state.link_point == (183, 0.364)


@pytest.mark.parametrize("point", [(-1, 0.364), (183, 0)])
def test_non_positive_point_is_ignored(view, point):
    view.state.select_point(*point)
    assert view.state.point is None


def test_custom_model_ignores_points(custom_model_view):
    custom_model_view.state.restore_point((2,))
    assert custom_model_view.state.point is None


def test_new_fit_clears_point(view, run):
    view.state.select_point(183, 0.364)
    view.session.show_finished_run(run)
    assert view.state.point is None
