import numpy as np
import pytest
from scipy import stats

from engine import InputError
from engine.models.calibration.priors import Prior


@pytest.mark.parametrize(
    ("specification", "expected"),
    [
        ("1:2.5", "1:2.5"),
        ((1, 2.5), "1:2.5"),
        ("uniform:1:2.5", "1:2.5"),
        (" log :0.1:10", "log:0.1:10"),
        (("normal", 0, 2), "normal:0:2"),
        ("0.25", "0.25"),
        (0.25, "0.25"),
    ],
)
def test_parse_accepts_each_form(specification, expected):
    assert str(Prior.parse("theta", specification)) == expected


@pytest.mark.parametrize(
    "specification", ["", "2:1", "log:0:1", "normal:0:0", "beta:1:2", "1:inf", "1:2:3:4", "low:high", None, ()]
)
def test_parse_rejects_invalid_specification(specification):
    with pytest.raises(InputError, match="prior of theta must be"):
        Prior.parse("theta", specification)


@pytest.mark.parametrize(
    ("specification", "distribution"),
    [("1:3", stats.uniform(1, 2)), ("log:1:100", stats.loguniform(1, 100)), ("normal:1:2", stats.norm(1, 2))],
)
def test_normal_scores_map_to_equal_quantiles(specification, distribution):
    scores = np.linspace(-3, 3, 7)
    values = Prior.parse("theta", specification).map_from_normal_scores(scores)
    np.testing.assert_allclose(values, distribution.ppf(stats.norm.cdf(scores)), atol=1e-12)
