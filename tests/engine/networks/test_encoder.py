import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from engine.core.errors import InputError
from engine.features.descriptors import DescriptorKind, Descriptors
from engine.networks.encoder import Encoder
from engine.networks.network import create_residual_network

MAX_LOG_VARIANCE = -1.0


@pytest.fixture
def encoder(rng):
    """From three coordinates to two latent dimensions."""
    descriptors = Descriptors(
        kind=DescriptorKind.COORDINATES,
        atoms=np.arange(3)[:, None],
        reference_positions=np.zeros(3),
        center=rng.normal(size=3),
        scale=np.array([0.4]),
    )
    network = create_residual_network(rng.normal(size=(3, 4)), rng.normal(size=4), hidden_unit_count=5, rng=rng)
    return Encoder(descriptors, network, MAX_LOG_VARIANCE)


def test_mean_network_maps_raw_descriptors_to_posterior_means(encoder, rng):
    coordinates = rng.normal(size=(20, 3))
    np.testing.assert_allclose(encoder.build_mean_network()(coordinates), encoder.compute_posterior(coordinates).means)


def test_posterior_variances_are_capped(encoder, rng):
    variances = encoder.compute_posterior(rng.normal(size=(20, 3))).variances
    assert variances.max() == pytest.approx(np.exp(MAX_LOG_VARIANCE))


def test_shallow_network_on_positions_raises_input_error(encoder):
    encoder = replace(encoder, descriptors=replace(encoder.descriptors, kind=DescriptorKind.POSITIONS))
    with pytest.raises(InputError, match=r"cannot be exported to PLUMED\. Export it as TorchScript"):
        encoder.build_shallow_mean_network("PLUMED")


def test_fitted_network_modules_do_not_import_torch():
    script = "import sys, engine.networks.encoder, engine.networks.pruning; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
