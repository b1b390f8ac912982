import subprocess
import sys
from pkgutil import resolve_name

import pytest

from engine.models.adaptive.estimator import AdaptiveEstimator
from engine.models.adaptive.settings import AdaptiveSettings
from engine.models.liquid.model import LiquidModel
from engine.models.molecule.settings import MoleculeSettings
from explorer.views.registry import VIEW_RULES, find_view_type
from tests.support.headless_view import register_temporary_model
from tests.support.plugin.gaussian import GaussianEstimator, GaussianSettings
from tests.support.plugin.principal_components import PcaEstimator, PcaModel


class DerivedAdaptiveEstimator(AdaptiveEstimator):
    pass


class ForeignBeadEstimator(GaussianEstimator):
    model_type = LiquidModel


class ForeignLatentEstimator(GaussianEstimator):
    model_type = PcaModel


@pytest.mark.parametrize(
    ("model_name", "expected_view"),
    [
        ("adaptive", "AdaptiveView"),
        ("vae", "VaeView"),
        ("force-field", "ForceFieldView"),
        ("liquid", "LiquidView"),
        ("ising", "IsingView"),
        ("potential", "PotentialView"),
        ("mixture", "MixtureView"),
        ("calibration", "CalibrationView"),
    ],
)
def test_built_in_model_has_own_view(model_name, expected_view):
    assert find_view_type(model_name).__name__ == expected_view


@pytest.mark.parametrize(
    ("estimator_type", "settings_type", "expected_view"),
    [
        (GaussianEstimator, GaussianSettings, "GenericView"),
        (PcaEstimator, MoleculeSettings, "MoleculeView"),
        (DerivedAdaptiveEstimator, AdaptiveSettings, "AdaptiveView"),
        (ForeignBeadEstimator, GaussianSettings, "GenericView"),
        (ForeignLatentEstimator, GaussianSettings, "GenericView"),
    ],
)
def test_registered_model_gets_first_applicable_view(monkeypatch, estimator_type, settings_type, expected_view):
    register_temporary_model(monkeypatch, "plugin", estimator_type, settings_type)
    assert find_view_type("plugin").__name__ == expected_view


def test_rules_name_classes_by_defining_module():
    for location in (location for rule in VIEW_RULES for location in rule.base_classes):
        base_class = resolve_name(location)
        assert f"{base_class.__module__}:{base_class.__qualname__}" == location


def test_finding_view_imports_no_other_view_and_no_torch():
    script = """
import sys
from explorer.views.registry import find_view_type
find_view_type("adaptive")
print(*{"explorer.views.liquid.view", "explorer.views.calibration.view", "torch"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
