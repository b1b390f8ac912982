import math

import mdtraj as md

import engine


class EndToEndDistance(engine.Observable):
    label = "end-to-end distance"
    unit = "nm"
    bounds = (0.0, math.inf)

    def compute_values(self, trajectory):
        return md.compute_distances(trajectory, [[0, trajectory.n_atoms - 1]])
