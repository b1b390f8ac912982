"""Deep Bayesian collective variables: a variational autoencoder with automatic relevance determination (ARD)."""
