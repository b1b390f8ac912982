"""`python -m engine.warm_up` compiles and caches the Numba kernels, which otherwise happens in the first fit."""

import numpy as np

import engine
from engine.models.adaptive.lattice import InterpolationLattice


def main() -> None:
    engine.fit(engine.example("ala2"), frames=20, max_kernels=1).sample(2)
    lattice = InterpolationLattice(np.eye(2), np.ones(2))
    lattice.interpolate_values(lattice.nodes)
    for options in ({}, {"decoder": "global"}, {"decoder": "global", "coordinates": "cartesian"}):
        run = engine.fit(engine.example("ala15"), frames=20, max_kernels=1, **options)
        run.sample(2)
        run.model.decode_path(run.model.training_points[:2])
    liquid = engine.train(engine.example("water"), model="liquid", frames=5)
    next(liquid)
    liquid.result().sample(1)
    engine.fit(np.load(engine.example("ising"))[0], model="ising", ratio=8)


if __name__ == "__main__":
    main()
