"""What all latent-variable models of one molecule share: decoding, sampling and the bootstrap posterior."""
