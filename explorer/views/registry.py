"""Choosing the view of a model. A view's module is imported on first use."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from engine.models.protocols import implements_protocol
from engine.models.protocols.beads import BeadModel
from engine.models.protocols.generative import GenerativeModel
from engine.models.protocols.latent import CollectiveVariableModel, LatentVariableModel
from engine.models.protocols.spins import SpinModel
from engine.runs.model_registry import get_registration

if TYPE_CHECKING:
    from explorer.views.base import View

MOLECULE_BASES = ("engine.models.molecule.estimator:MoleculeEstimator", "engine.models.molecule.model:MoleculeModel")
GENERIC_VIEW = "explorer.views.generic:GenericView"


class ViewRule(NamedTuple):
    """Classes are given by location, as "module:Class", so that no other model is imported to test a rule."""

    view: str
    protocol: type
    """What the model must implement."""
    base_classes: tuple[str, ...]
    """Those that the panels read beyond the protocol. Each must be a base of the estimator or of the model."""


VIEW_RULES = (
    ViewRule(
        "explorer.views.molecule.view:AdaptiveView",
        LatentVariableModel,
        ("engine.models.adaptive.estimator:AdaptiveEstimator",),
    ),
    ViewRule(
        "explorer.views.molecule.view:VaeView",
        LatentVariableModel,
        ("engine.models.vae.estimator:VaeEstimator",),
    ),
    ViewRule(
        "explorer.views.molecule.view:ForceFieldView",
        LatentVariableModel,
        ("engine.models.learn.force_field_estimator:ForceFieldEstimator",),
    ),
    ViewRule("explorer.views.molecule.view:MoleculeView", LatentVariableModel, MOLECULE_BASES),
    ViewRule("explorer.views.liquid.view:LiquidView", BeadModel, ("engine.models.liquid.estimator:LiquidEstimator",)),
    ViewRule("explorer.views.ising.view:IsingView", SpinModel, ("engine.models.ising.estimator:IsingEstimator",)),
    ViewRule(
        "explorer.views.coordinates.view:PotentialView",
        CollectiveVariableModel,
        ("engine.models.learn.potential_estimator:PotentialEstimator",),
    ),
    ViewRule(
        "explorer.views.coordinates.view:MixtureView",
        GenerativeModel,
        ("engine.models.learn.mixture_estimator:MixtureEstimator",),
    ),
    ViewRule(
        "explorer.views.calibration.view:CalibrationView",
        GenerativeModel,
        ("engine.models.calibration.estimator:CalibrationEstimator",),
    ),
)


def find_view_type(model_name: str) -> type[View]:
    """Return the view of the first rule that the model satisfies, or else the generic view."""
    estimator_type = get_registration(model_name).load_estimator_type()
    model_type = estimator_type.model_type
    base_classes = {f"{base.__module__}:{base.__qualname__}" for base in (*estimator_type.mro(), *model_type.mro())}
    for rule in VIEW_RULES:
        if implements_protocol(model_type, rule.protocol) and base_classes.issuperset(rule.base_classes):
            return resolve_name(rule.view)
    return resolve_name(GENERIC_VIEW)
