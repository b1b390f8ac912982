"""Models with a differentiable encoder, which simulation programs can evaluate."""

from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from engine.data.dataset import TrajectoryDataset
    from engine.networks.encoder import Encoder


class EncoderModel(Protocol):
    @property
    def encoder(self) -> Encoder: ...


@runtime_checkable
class MolecularEncoderModel(EncoderModel, Protocol):
    """An encoder that reads the positions of atoms."""

    @property
    def dataset(self) -> TrajectoryDataset:
        """It has the topology, the box, and each atom's index in the user's input."""
