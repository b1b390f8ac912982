import numpy as np

from explorer.views.calibration.corner import CornerPlot


def test_points_fill_cells_below_diagonal():
    plot = CornerPlot()
    plot.show_particles(np.random.default_rng(0).normal(size=(100, 3)), ["a", "b", "c"])
    data = plot.renderers["points"].data_source.data
    assert np.unique(np.rint([data["x"], data["y"]]).T, axis=0).tolist() == [[0, 0], [0, 1], [1, 0]]


def test_table_holds_all_particles_of_displayed_model(view, run):
    table = view.create_card("corner").get_table()
    np.testing.assert_array_equal(np.column_stack(list(table.values())), run.history[-1].posterior.particles)
    assert list(table)[:2] == ["epsilon", "sigma"]
