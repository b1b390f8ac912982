"""Reading and validating trajectories, topologies and tables, and writing samples."""
