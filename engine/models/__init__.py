"""One package per method, each with its settings, its estimator and its model."""
