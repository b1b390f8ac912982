"""The bundled data. `grainscope simulate` generated them, and recorded its settings beside each file."""

from importlib.resources import files
from pathlib import Path

from engine.core.errors import require_choice

EXAMPLES = {
    "ala2": {"training": "training.xtc", "reference": "reference.xtc"},
    "ala15": {"training": "training.xtc"},
    "hairpin": {"training": "training.xtc"},
    "water": {"training": "training.xtc", "reference": "reference.xtc.json"},
    "ising": {"training": "training.npy", "reference": "training.npy.json"},
    "argon": {"training": "simulated_argon.csv"},
    "krypton": {"training": "synthetic_krypton.csv"},
}


def example(system: str = "ala2", part: str = "training") -> Path:
    """Return the path of a bundled data set.

    Parameters
    ----------
    system : {"ala2", "ala15", "hairpin", "water", "ising", "argon", "krypton"}, default "ala2"
        Alanine dipeptide, a chain of 15 alanines, a β-hairpin that folds and unfolds, SPC/E water, an Ising ring,
        simulated diffusion coefficients of argon, or synthetic viscosities of krypton.
    part : {"training", "reference"}, default "training"
        The data to fit, or the reference to compare a fit with. The reference is a long, independent trajectory for
        "ala2", and a JSON file of curves for "water" and "ising". The other systems have none.

    Returns
    -------
    pathlib.Path
        A file of the installed package. The topology of a trajectory is beside it, where `fit` finds it.

    Raises
    ------
    InputError
        If there is no such system, or the system has no such part.

    Examples
    --------
    >>> run = engine.fit(engine.example("ala2"))
    """
    require_choice("example", system, EXAMPLES)
    require_choice("`part`", part, EXAMPLES[system])
    return Path(str(files("grainscope_assets") / system / EXAMPLES[system][part]))
