import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import Delaunay

from engine.geometry.polygon import is_inside_polygon


@given(st.integers(0, 2**32))
def test_is_inside_polygon_matches_delaunay_triangulation(seed):
    rng = np.random.default_rng(seed)
    vertices = rng.normal(size=(3, 2))
    points = rng.normal(size=(200, 2))
    np.testing.assert_array_equal(
        is_inside_polygon(*points.T, *vertices.T), Delaunay(vertices).find_simplex(points) >= 0
    )
