"""The potential's functional form, its prior and its initial parameters, derived from the frames and the settings."""

import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from engine.forcefields.mapping import BeadMapping
from engine.forcefields.parameters import ForceFieldParameters
from engine.forcefields.potential import REFERENCE_TEMPERATURE_K, FunctionalForm
from engine.inference.monte_carlo_em import ParameterPrior
from engine.models.liquid.observables import compute_data_rdfs, compute_max_pair_distance
from engine.models.liquid.sampler import MAX_BEAD_COUNT
from engine.models.liquid.settings import LiquidSettings
from engine.observables.axes import compute_bin_centers

DEFAULT_CUTOFF_PER_SPACING = 2.2
"""This includes the second coordination shell."""
MAX_DEFAULT_CUTOFF_PER_HALF_BOX = 0.99
MIN_CUTOFF_PER_CONTACT_DISTANCE = 1.3
WATER_SPACING_NM = 0.313

CONTACT_COORDINATION_NUMBER = 1 / 300
"""The mean number of neighbors within the contact distance, which this defines."""
CONTACT_SEARCH_RADIUS_PER_SPACING = 1.5
CONTACT_BIN_COUNT = 600

PAIR_COEFFICIENT_PRIOR_STDS = {"splines": 3.0, "sines": 1.0}
"""In kT, by basis."""
LEARNED_STRENGTH_PRIOR_STD = 1.0
FIXED_STRENGTH_PRIOR_STD = 1e-6
MAP_PRECISION_PRIOR_STD = 0.2
MIN_MAP_PRECISION = 0.25

INITIAL_PMF_FRACTION = 0.5
"""As a pair potential, the full potential of mean force would overstructure the liquid."""
PMF_BIN_COUNT = 60
PMF_MIN_RDF = 1e-3
PMF_RIDGE_PENALTY = 0.05


def resolve_three_body_mode(mapping: BeadMapping, settings: LiquidSettings) -> str:
    """The setting `three_body`, with "auto" replaced by "learned" or "off"."""
    if settings.three_body != "auto":
        return settings.three_body
    return "learned" if mapping.is_water else "off"


def create_functional_form(mapping: BeadMapping, settings: LiquidSettings) -> FunctionalForm:
    if settings.three_body == "fixed" and settings.temperature is None:
        raise InputError("The strength of `three_body=fixed` is in kJ/mol, so it needs the frames' `temperature`.")
    half_box = compute_max_pair_distance(mapping.boxes)
    cutoff = settings.cutoff
    if cutoff is None:
        cutoff = min(DEFAULT_CUTOFF_PER_SPACING * mapping.mean_spacing, MAX_DEFAULT_CUTOFF_PER_HALF_BOX * half_box)
    if not cutoff <= half_box:
        raise InputError(f"A `cutoff` of {cutoff:g} nm is beyond half the smallest box, {half_box:.4f} nm.")
    form = FunctionalForm(
        basis=settings.basis,
        contact_distance=_estimate_contact_distance(mapping),
        cutoff=float(cutoff),
        three_body_scale=_compute_three_body_scale(mapping, settings),
        temperature=settings.temperature or REFERENCE_TEMPERATURE_K,
    )
    min_cutoff = max(MIN_CUTOFF_PER_CONTACT_DISTANCE * form.contact_distance, form.three_body.cutoff)
    max_cutoff = mapping.mean_spacing * np.cbrt(MAX_BEAD_COUNT) / 2
    if not min_cutoff <= cutoff <= max_cutoff:
        raise InputError(
            f"For this liquid, `cutoff` must be between {min_cutoff:.3f} and {max_cutoff:.3f} nm, not {cutoff:g}."
        )
    return form


def create_prior(mapping: BeadMapping, form: FunctionalForm, *, three_body_mode: str, has_ard: bool) -> ParameterPrior:
    is_learned = three_body_mode == "learned"
    has_water_strength = three_body_mode == "fixed" or (is_learned and mapping.is_water)
    mean = ForceFieldParameters(
        pair_coefficients=np.zeros(form.basis_size),
        three_body_strength=1.0 if has_water_strength else 0.0,
        map_precision=1.0,
    )
    std = ForceFieldParameters(
        pair_coefficients=np.full(form.basis_size, PAIR_COEFFICIENT_PRIOR_STDS[form.basis]),
        three_body_strength=LEARNED_STRENGTH_PRIOR_STD if is_learned else FIXED_STRENGTH_PRIOR_STD,
        map_precision=MAP_PRECISION_PRIOR_STD,
    )
    is_sparse = ForceFieldParameters(
        pair_coefficients=np.full(form.basis_size, has_ard), three_body_strength=False, map_precision=False
    )
    lower_bounds = ForceFieldParameters(
        pair_coefficients=np.full(form.basis_size, -np.inf), three_body_strength=0.0, map_precision=MIN_MAP_PRECISION
    )
    return ParameterPrior(
        mean=mean.to_vector(),
        std=std.to_vector(),
        is_sparse=is_sparse.to_vector().astype(bool),
        lower_bounds=lower_bounds.to_vector(),
    )


def compute_initial_parameters(mapping: BeadMapping, form: FunctionalForm, prior: ParameterPrior) -> Array:
    """Fit the pair potential to a fraction of the potential of mean force, by ridge regression weighted by g(r)."""
    bins = (form.contact_distance, form.cutoff, PMF_BIN_COUNT)
    distances = compute_bin_centers(bins)
    rdf = compute_data_rdfs(mapping, bins).mean(axis=0)
    targets = -INITIAL_PMF_FRACTION * np.log(np.maximum(rdf, PMF_MIN_RDF)) - form.compute_core(distances)
    basis = form.compute_basis(distances)
    gram = (basis.T * rdf) @ basis + PMF_RIDGE_PENALTY * np.eye(form.basis_size)
    coefficients = np.linalg.solve(gram, basis.T @ (rdf * targets))
    return ForceFieldParameters.from_vector(prior.mean)._replace(pair_coefficients=coefficients).to_vector()


def _estimate_contact_distance(mapping: BeadMapping) -> float:
    spacing = mapping.mean_spacing
    radius = min(CONTACT_SEARCH_RADIUS_PER_SPACING * spacing, compute_max_pair_distance(mapping.boxes))
    bins = (0.0, radius, CONTACT_BIN_COUNT)
    distances = compute_bin_centers(bins)
    rdf = compute_data_rdfs(mapping, bins).mean(axis=0)
    coordination_numbers = np.cumsum(rdf * distances**2) * 4 * np.pi * radius / CONTACT_BIN_COUNT / spacing**3
    return float(np.interp(CONTACT_COORDINATION_NUMBER, coordination_numbers, distances))


def _compute_three_body_scale(mapping: BeadMapping, settings: LiquidSettings) -> float:
    if resolve_three_body_mode(mapping, settings) == "off":
        return 0.0
    return 1.0 if mapping.is_water else mapping.mean_spacing / WATER_SPACING_NM
