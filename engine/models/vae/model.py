"""The model of a molecule that the autoencoder fits."""

from dataclasses import dataclass

import numpy as np

from engine.core.parallel import divide_rounding_up
from engine.core.types import Array
from engine.inference.gaussians import DiagonalGaussians
from engine.inference.gibbs import run_gibbs_sweep
from engine.models.molecule.encoded_model import EncodedMoleculeModel
from engine.models.vae.feature_model import Autoencoder
from engine.networks.encoder import Encoder

MAX_GIBBS_CHAIN_COUNT = 2_000
GIBBS_SWEEPS_PER_SAMPLE = 2


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VaeModel(EncodedMoleculeModel[Autoencoder]):
    has_gibbs_sampler: bool

    @property
    def encoder(self) -> Encoder:
        return self.feature_model.encoder

    def sample_latent(self, sample_count: int, rng: np.random.Generator) -> Array:
        if self.has_gibbs_sampler:
            return self._sample_gibbs_chains(sample_count, rng)
        return self.feature_model.sample_latent(sample_count, rng)

    def _sample_gibbs_chains(self, sample_count: int, rng: np.random.Generator) -> Array:
        """Metropolis-within-Gibbs chains in parallel. They start from p(z), so they need no burn-in."""

        def compute_proposal(features: Array) -> DiagonalGaussians:
            return self.encoder.compute_posterior(self.featurizer.build_positions(features))

        chain_count = min(sample_count, MAX_GIBBS_CHAIN_COUNT)
        points = self.feature_model.sample_latent(chain_count, rng)
        samples = []
        for _ in range(divide_rounding_up(sample_count, chain_count)):
            for _ in range(GIBBS_SWEEPS_PER_SAMPLE):
                points = run_gibbs_sweep(
                    points,
                    sample_features=lambda current_points: self.global_decoder.sample_features(current_points, rng),
                    compute_proposal=compute_proposal,
                    compute_log_joint=self.feature_model.compute_log_joint,
                    rng=rng,
                )
            samples.append(points)
        return np.vstack(samples)[:sample_count]
