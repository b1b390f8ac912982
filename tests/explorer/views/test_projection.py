import numpy as np

from explorer.views.projection import project_onto_plane


def test_first_two_coordinates_are_kept():
    np.testing.assert_array_equal(project_onto_plane(np.array([[1, 2, 3], [4, 5, 6]])), [[1, 2], [4, 5]])


def test_one_dimensional_points_are_distributed_along_y():
    np.testing.assert_array_equal(project_onto_plane(np.array([[7], [8], [9]])), [[7, -1], [8, 0], [9, 1]])
