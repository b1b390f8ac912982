"""Worker processes, their typed messages and their scheduler."""
