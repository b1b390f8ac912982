import pytest


def test_default_field_is_zero(view):
    assert view.state.field == pytest.approx(0)
    assert view.state.link_point == ()


def test_nearest_fitted_field_is_selected(view):
    view.state.restore_point((1.95,))
    assert view.state.field == pytest.approx(2)
    assert view.state.link_point == (1.95,)


def test_field_approaches_requested_one_during_replay(view, run):
    view.state.select_field(2)
    view.session.seek_step(5)
    assert view.state.field == run.data.fields[5]
    view.session.seek_step(len(run.history) - 1)
    assert view.state.field == pytest.approx(2)


@pytest.mark.parametrize(("row_index", "expected_index"), [(-3, 0), (6, 6), (500, 19)])
def test_row_index_is_clipped(view, row_index, expected_index):
    view.state.select_row(row_index)
    assert view.state.row_index == expected_index
