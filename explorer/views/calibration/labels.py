"""The names of a calibration's parameters, as plots show them."""

from engine.models.calibration.estimator import CalibrationEstimator
from engine.models.calibration.forward_model import LENNARD_JONES_UNITS
from engine.models.calibration.priors import STD_SUFFIX

SYMBOLS = {"epsilon": "ε", "sigma": "σ", "correlation": "ρ"}
GAS_AXIS_LABELS = (f"ε/k ({LENNARD_JONES_UNITS['epsilon']})", f"σ ({LENNARD_JONES_UNITS['sigma']})")


def get_axis_labels(estimator: CalibrationEstimator) -> tuple[str, str]:
    """For the plane of the first two parameters."""
    if estimator.problem.is_gas:
        return GAS_AXIS_LABELS
    first_name, *other_names = estimator.parameter_names
    return first_name, other_names[0] if other_names else ""


def abbreviate_column_name(name: str) -> str:
    """For example, "sd ε" for the population's standard deviation of epsilon."""
    parameter_name = name.removesuffix(STD_SUFFIX)
    symbol = SYMBOLS.get(parameter_name, parameter_name)
    return f"sd {symbol}" if name.endswith(STD_SUFFIX) else symbol
