"""The module that the entry point `grainscope.plugins` names."""

import engine
from tests.support.plugin.end_to_end import EndToEndDistance
from tests.support.plugin.gaussian import GaussianEstimator, GaussianSettings

engine.register_observable("end_to_end", EndToEndDistance)
engine.register_model("gaussian", GaussianEstimator, GaussianSettings)
