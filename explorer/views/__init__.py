"""One view for each family of models. A view is a set of panels that share a state."""
