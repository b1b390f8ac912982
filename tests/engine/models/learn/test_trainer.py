import numpy as np
import torch

from engine.models.learn.trainer import clip_sample_gradients, estimate_component_weights


def test_clipping_limits_only_outliers():
    gradients = torch.tensor([[1.0, 0], [0, 2], [0, -600]], dtype=torch.float64)
    np.testing.assert_allclose(clip_sample_gradients(gradients), [[1, 0], [0, 2], [0, -6]])


def test_component_weights_follow_mean_importance_weight():
    components = np.repeat([0, 1], [10, 30])
    log_weights = np.log(np.where(components == 0, 3.0, 1.0))
    weights = estimate_component_weights(np.array([0.5, 0.5]), components=components, log_weights=log_weights)
    np.testing.assert_allclose(weights, [0.75, 0.25])
