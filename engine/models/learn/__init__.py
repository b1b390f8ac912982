"""Learning a generative model from an energy alone. docs/learning.md gives the equations."""
