"""Writing trajectories, arrays and tables atomically."""
