"""The `Run` facades, the training loop, and the registries of models and exporters."""
