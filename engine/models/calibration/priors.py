"""Priors on single parameters, and their defaults."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from scipy import special

from engine.core.errors import InputError, require_choice
from engine.core.types import Array
from engine.models.calibration.least_squares import PooledFit

PRIOR_FORMS = "LOW:HIGH, log:LOW:HIGH, normal:MEAN:DEVIATION, or one fixed value"
NOISE_NAME = "noise"
STD_SUFFIX = "_spread"
"""Appended to a parameter's name, it names the standard deviation of that parameter between groups."""

# In units of `PooledFit.parameter_scales`.
MEAN_HALF_WIDTH = 10
MAX_STD = 5
STD_RANGE_RATIO = 100
# For a positive parameter, as ratios to its pooled estimate.
MAX_ESTIMATE_TO_MEAN_RATIO = 4
MAX_MEAN_TO_ESTIMATE_RATIO = 3
MIN_ESTIMATE_TO_STD_RATIO = 3
# As ratios to the RMS residual.
MAX_RESIDUAL_TO_NOISE_RATIO = 1000
MAX_NOISE_TO_RESIDUAL_RATIO = 10


class PriorKind(StrEnum):
    """The values are stored in run files, and are the prefixes of the text forms."""

    FIXED = "fixed"
    UNIFORM = "uniform"
    LOG_UNIFORM = "log"
    NORMAL = "normal"


@dataclass(frozen=True)
class Prior:
    name: str
    kind: PriorKind
    first_parameter: float
    """The lower bound, the mean of a normal prior, or the fixed value."""
    second_parameter: float
    """The upper bound, the standard deviation of a normal prior, or the fixed value."""

    @classmethod
    def parse(cls, name: str, specification: object) -> Self:
        """From text in one of `PRIOR_FORMS`, or from the same parts as a sequence or a number."""
        parts = specification.split(":") if isinstance(specification, str) else specification
        match parts if isinstance(parts, Sequence) else [parts]:
            case [value]:
                arguments = [PriorKind.FIXED, value, value]
            case [lower_bound, upper_bound]:
                arguments = [PriorKind.UNIFORM, lower_bound, upper_bound]
            case other_parts:
                arguments = list(other_parts)
        with suppress(TypeError, ValueError):
            kind, *numbers = arguments
            first_parameter, second_parameter = np.array(numbers, dtype=float).tolist()
            prior = cls(name, PriorKind(str(kind).strip()), first_parameter, second_parameter)
            if prior.is_valid:
                return prior
        raise InputError(f"The prior of {name} must be {PRIOR_FORMS}, not {specification!r}.")

    def __str__(self) -> str:
        if self.kind == PriorKind.FIXED:
            return f"{self.first_parameter:.10g}"
        parameters = f"{self.first_parameter:.10g}:{self.second_parameter:.10g}"
        return parameters if self.kind == PriorKind.UNIFORM else f"{self.kind}:{parameters}"

    @property
    def is_valid(self) -> bool:
        if not np.isfinite([self.first_parameter, self.second_parameter]).all():
            return False
        match self.kind:
            case PriorKind.FIXED:
                return self.first_parameter == self.second_parameter
            case PriorKind.UNIFORM:
                return self.first_parameter < self.second_parameter
            case PriorKind.LOG_UNIFORM:
                return 0 < self.first_parameter < self.second_parameter
            case PriorKind.NORMAL:
                return self.second_parameter > 0

    @property
    def lower_bound(self) -> float:
        return -np.inf if self.kind == PriorKind.NORMAL else self.first_parameter

    def map_from_normal_scores(self, scores: Array) -> Array:
        """The values at the same quantiles as `scores` have under the standard normal distribution."""
        if self.kind == PriorKind.NORMAL:
            return self.first_parameter + self.second_parameter * scores
        probabilities = special.ndtr(scores)
        if self.kind == PriorKind.LOG_UNIFORM:
            return self.first_parameter * (self.second_parameter / self.first_parameter) ** probabilities
        return self.first_parameter + (self.second_parameter - self.first_parameter) * probabilities


def is_scale_name(name: str) -> bool:
    """Whether `name` denotes a standard deviation: the noise, or one between groups."""
    return name == NOISE_NAME or name.endswith(STD_SUFFIX)


def create_default_priors(parameter_names: Sequence[str], fit: PooledFit, *, is_positive: bool) -> dict[str, Prior]:
    """Wide ranges around the pooled fit, with rounded bounds.

    Standard deviations are log-uniform: with few groups, a uniform prior would make the bands far too wide.
    """
    priors = []
    for name, estimate, scale in zip(parameter_names, fit.estimate, fit.parameter_scales, strict=True):
        lower_bound = estimate - MEAN_HALF_WIDTH * scale
        upper_bound = estimate + MEAN_HALF_WIDTH * scale
        max_std = MAX_STD * scale
        if is_positive:
            lower_bound = max(lower_bound, estimate / MAX_ESTIMATE_TO_MEAN_RATIO)
            upper_bound = min(upper_bound, MAX_MEAN_TO_ESTIMATE_RATIO * estimate)
            max_std = min(max_std, estimate / MIN_ESTIMATE_TO_STD_RATIO)
        priors.append(_create_uniform_prior(name, float(lower_bound), float(upper_bound)))
        min_std = max_std / STD_RANGE_RATIO
        priors.append(_create_log_uniform_prior(name + STD_SUFFIX, min_std, max_std, digit_count=2))
    min_noise = fit.rms_residual / MAX_RESIDUAL_TO_NOISE_RATIO
    max_noise = MAX_NOISE_TO_RESIDUAL_RATIO * fit.rms_residual
    priors.append(_create_log_uniform_prior(NOISE_NAME, min_noise, max_noise, digit_count=1))
    return {prior.name: prior for prior in priors}


def override_priors(defaults: Mapping[str, Prior], overrides: Sequence[str]) -> tuple[Prior, ...]:
    """Each override is NAME=PRIOR. The last one of a name applies."""
    priors = dict(defaults)
    for override in overrides:
        name, _, specification = override.partition("=")
        require_choice("prior", name, priors)
        prior = Prior.parse(name, specification)
        if is_scale_name(name) and prior.lower_bound < 0:
            raise InputError(f"The prior of {name} must not allow negative values, as {specification} does.")
        priors[name] = prior
    return tuple(priors.values())


def _create_uniform_prior(name: str, lower_bound: float, upper_bound: float) -> Prior:
    """Round both bounds at the second significant digit of their difference."""
    decimal_count = 1 - int(np.floor(np.log10(upper_bound - lower_bound)))
    return Prior(name, PriorKind.UNIFORM, round(lower_bound, decimal_count), round(upper_bound, decimal_count))


def _create_log_uniform_prior(name: str, lower_bound: float, upper_bound: float, *, digit_count: int) -> Prior:
    """Round both bounds to `digit_count` significant digits."""
    lower_bound, upper_bound = (float(f"{bound:.{digit_count}g}") for bound in (lower_bound, upper_bound))
    return Prior(name, PriorKind.LOG_UNIFORM, lower_bound, upper_bound)
