"""The views of one molecule: its latent space, its structures and its observables."""
