"""Neural networks, encoders and their optimizer."""
