"""The observables of a liquid: their axes, and the distribution functions of the data and of model samples."""

from dataclasses import dataclass

import numpy as np

from engine.core.errors import InputError, require_choice
from engine.core.quantities import Quantity
from engine.core.types import Array, Bins
from engine.forcefields.mapping import BeadMapping
from engine.forcefields.potential import FunctionalForm
from engine.observables.axes import Axis, compute_bin_centers, validate_bins
from engine.observables.distribution_functions import compute_angular_distribution, compute_radial_distribution

OBSERVABLE_NAMES = ("rdf", "adf", "potential")
DISTRIBUTION_QUANTITIES = {"rdf": Quantity("g(r)"), "adf": Quantity("density", "1/deg")}

DEFAULT_ADF_BINS = (0, 180, 45)
RDF_BINS_PER_SPACING = 60
POTENTIAL_BIN_COUNT = 100
POTENTIAL_START_PER_CONTACT_DISTANCE = 0.96
# Accepts an upper edge that was rounded as in the error message.
HALF_BOX_TOLERANCE_FACTOR = 1.0001


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class LiquidObservables:
    """A distribution is "rdf" or "adf". Its values have the shape (configurations, bins)."""

    mapping: BeadMapping
    form: FunctionalForm
    frame_weights: Array
    sampling_box: Array

    def resolve_bins(self, observable: str, bins: Bins | None = None) -> Bins:
        """Validate `bins`, or return the observable's default ones."""
        require_choice("observable", observable, OBSERVABLE_NAMES)
        if observable == "adf":
            return validate_bins(bins or DEFAULT_ADF_BINS)
        if observable == "potential":
            min_distance = POTENTIAL_START_PER_CONTACT_DISTANCE * self.form.contact_distance
            return validate_bins(bins or (min_distance, self.form.cutoff, POTENTIAL_BIN_COUNT))
        return self._resolve_rdf_bins(bins)

    def create_axis(self, observable: str, bins: Bins | None = None) -> Axis:
        quantity = Quantity("angle", "deg") if observable == "adf" else Quantity("distance", "nm")
        return Axis(quantity, compute_bin_centers(self.resolve_bins(observable, bins)))

    def compute_frame_distributions(self, distribution: str, bins: Bins | None = None) -> Array:
        """Of each training frame."""
        bins = self.resolve_bins(distribution, bins)
        if distribution == "adf":
            return compute_angular_distribution(self.mapping.centers, self.mapping.boxes, bins)
        return compute_data_rdfs(self.mapping, bins)

    def compute_observed_distribution(self, distribution: str, bins: Bins | None = None) -> Array:
        """The weighted mean over the training frames, of shape (bins,)."""
        return self.average_over_frames(self.compute_frame_distributions(distribution, bins))

    def average_over_frames(self, frame_values: Array) -> Array:
        return np.average(frame_values, axis=0, weights=self.frame_weights)

    def compute_sample_distributions(self, distribution: str, centers: Array, bins: Bins | None = None) -> Array:
        """Of each configuration of centers of mass in `sampling_box`."""
        bins = self.resolve_bins(distribution, bins)
        boxes = np.broadcast_to(self.sampling_box, (len(centers), 3, 3))
        if distribution == "adf":
            return compute_angular_distribution(centers, boxes, bins)
        # The finite-size factor 1 − 1/N is that of the data, so that both curves have the same normalization.
        partner_count = centers.shape[1] * (1 - 1 / self.mapping.molecule_count)
        return compute_radial_distribution(centers, boxes, bins, partner_count)

    def _resolve_rdf_bins(self, bins: Bins | None) -> Bins:
        half_box = min(compute_max_pair_distance(self.sampling_box), compute_max_pair_distance(self.mapping.boxes))
        # Rounded to one significant digit.
        bin_width = float(f"{self.mapping.mean_spacing / RDF_BINS_PER_SPACING:.1g}")
        default_bin_count = int(half_box // bin_width)
        low, high, bin_count = validate_bins(bins or (0, bin_width * default_bin_count, default_bin_count))
        if low < 0 or high > half_box * HALF_BOX_TOLERANCE_FACTOR:
            raise InputError(f"The `bins` of the RDF must lie between 0 and half the box, {half_box:.4f} nm.")
        return low, high, bin_count


def compute_data_rdfs(mapping: BeadMapping, bins: Bins) -> Array:
    """g(r) between the centers of mass in each frame."""
    return compute_radial_distribution(mapping.centers, mapping.boxes, bins, mapping.molecule_count - 1)


def compute_max_pair_distance(boxes: Array) -> float:
    """Half the smallest height of one box or of several, up to which the minimum image is unique."""
    return float(np.diagonal(boxes, axis1=-2, axis2=-1).min() / 2)
