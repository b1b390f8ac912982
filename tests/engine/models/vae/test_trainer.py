import numpy as np
import pytest
from scipy import stats

from engine.models.vae.architectures import AutoencoderNetworks
from engine.models.vae.trainer import ElboTrainer, Hyperparameters, TrainingData
from engine.networks.network import create_random_network


def test_elbo_of_linear_model_converges_to_gaussian_log_likelihood(rng):
    features = rng.normal(size=(2_000, 1)) * [1.0, -2.0, 0.5] + 0.5 * rng.normal(size=(2_000, 3))
    networks = AutoencoderNetworks(
        decoder=create_random_network([1, 3], [], rng),
        encoder=create_random_network([3, 2], [], rng),
        log_noise_variances=np.zeros(3),
    )
    data = TrainingData(descriptor_values=features, features=features, weights=np.ones(2_000))
    trainer = ElboTrainer(networks, data, Hyperparameters(learning_rate=0.02, batch_size=256, has_ard=False), "cpu")
    trainer.run_steps(1_000, rng)
    trainer.run_steps(200, rng, rate_scale=0.1)
    expected = stats.multivariate_normal(features.mean(axis=0), np.cov(features.T)).logpdf(features).mean()
    assert trainer.estimate_elbo() == pytest.approx(expected, abs=0.05)
