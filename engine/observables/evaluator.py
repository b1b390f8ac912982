"""Evaluating the observables of one molecule."""

from collections.abc import Iterable, Mapping

import mdtraj as md
import numpy as np

from engine.core.errors import InputError, require_choice
from engine.core.types import Array
from engine.observables.backbone import Phi, Psi
from engine.observables.histograms import ObservableValues
from engine.observables.observable import Observable
from engine.observables.registry import BUILT_IN_NAMES, get_registered_observables
from engine.observables.shape import BondLengths, RadiusOfGyration, Rmsd

BUILT_IN_TYPES: dict[str, type[Observable]] = {
    "phi": Phi,
    "psi": Psi,
    "rg": RadiusOfGyration,
    "rmsd": Rmsd,
    "bonds": BondLengths,
}
JOINT_COMPONENTS = {"ramachandran": ("phi", "psi"), "basins": ("phi", "psi")}


class ObservableEvaluator:
    """A group of observables that are evaluated in one pass over the structures."""

    def __init__(self, reference: md.Trajectory, observable_types: Mapping[str, type[Observable]]) -> None:
        self._topology = reference.topology
        self.observables = {
            name: observable_type(self._copy_to_trajectory(reference.xyz))
            for name, observable_type in observable_types.items()
        }

    def compute_values(self, positions: Array) -> ObservableValues:
        """A built-in observable that the molecule lacks has no columns."""
        trajectory = self._copy_to_trajectory(positions)
        return {
            name: _validate_values(name, observable.compute_values(trajectory), len(positions))
            for name, observable in self.observables.items()
        }

    def _copy_to_trajectory(self, positions: Array) -> md.Trajectory:
        # mdtraj's `rmsd` and `superpose` modify their arguments in place.
        return md.Trajectory(np.array(positions, dtype=np.float32, order="C"), self._topology)


class ObservableCatalog:
    """All observables of one molecule.

    The built-in ones share an evaluator. Each registered one has its own, so it costs nothing until it is requested.
    """

    def __init__(self, reference: md.Trajectory) -> None:
        self._reference = reference
        self._registered_evaluators: dict[tuple[str, type[Observable]], ObservableEvaluator] = {}
        self.built_in = ObservableEvaluator(reference, BUILT_IN_TYPES)

    @property
    def names(self) -> tuple[str, ...]:
        """Those that the molecule has."""
        return tuple(name for name in _list_known_names() if self._is_defined(name))

    @property
    def residue_labels(self) -> list[str]:
        """A unique label for each residue that has both φ and ψ."""
        return self.built_in.observables["phi"].residue_labels

    def get_evaluator(self, name: str) -> ObservableEvaluator:
        if name in BUILT_IN_NAMES:
            return self.built_in
        observable_type = get_registered_observables()[name]
        key = (name, observable_type)
        if key not in self._registered_evaluators:
            self._registered_evaluators[key] = ObservableEvaluator(self._reference, {name: observable_type})
        return self._registered_evaluators[key]

    def get_components(self, name: str) -> dict[str, Observable]:
        """The observable itself, or the two of a joint distribution."""
        observables = self.get_evaluator(name).observables
        return {component: observables[component] for component in JOINT_COMPONENTS.get(name, (name,))}

    def require_observable(self, name: str) -> None:
        if name in _list_known_names():
            if not self._is_defined(name):
                raise InputError(f"This molecule has no {name}. Choose from: {', '.join(self.names)}.")
        else:
            require_choice("observable", name, self.names)

    def _is_defined(self, name: str) -> bool:
        return all(observable.is_defined for observable in self.get_components(name).values())


def concatenate_values(batches: Iterable[ObservableValues]) -> ObservableValues:
    batches = list(batches)
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _list_known_names() -> tuple[str, ...]:
    return (*BUILT_IN_NAMES, *get_registered_observables())


def _validate_values(name: str, result: Array, frame_count: int) -> Array:
    values = np.asarray(result)
    if values.ndim not in (1, 2) or len(values) != frame_count:
        raise InputError(
            f"The observable {name!r} must return the shape ({frame_count},) or ({frame_count}, values) "
            f"for {frame_count} frames, not {values.shape}."
        )
    if name not in BUILT_IN_TYPES and not np.isfinite(values).all():
        raise InputError(f"The observable {name!r} returned values that are not finite.")
    return values[:, None] if values.ndim == 1 else values
