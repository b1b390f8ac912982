import numpy as np
import pytest
import torch

from engine import InputError


def test_torchscript_export_matches_encode(double_well_run, tmp_path):
    double_well_run.export("torchscript", tmp_path / "cv.pt")
    points = double_well_run.sample(20)
    actual = torch.jit.load(tmp_path / "cv.pt")(torch.tensor(points))
    np.testing.assert_allclose(actual, double_well_run.encode(points), atol=1e-6)


def test_encode_accepts_single_point(double_well_run):
    np.testing.assert_array_equal(double_well_run.encode([-2.5, 0]), double_well_run.encode([[-2.5, 0]]))


def test_encode_rejects_wrong_coordinate_count(double_well_run):
    with pytest.raises(InputError, match=r"shape \(points, 2\), not \(4, 3\)"):
        double_well_run.encode(np.zeros((4, 3)))
