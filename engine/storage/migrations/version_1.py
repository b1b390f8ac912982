"""From format 1 to format 2: the estimator becomes an object, the stop reason gets a code, and fields are renamed.

These tables describe files that already exist. They never change with the classes.
"""

import re
from typing import NamedTuple

from engine.core.types import JsonValue
from engine.storage.errors import SchemaError
from engine.storage.migrations.renaming import Renames, rename_fields

TRAJECTORY_DATASET: Renames = {
    "numbers": "frame_indices",
    "available": "available_frame_count",
    "names": "file_names",
    "input_atoms": "input_atom_mask",
}
FEATURIZER: Renames = {
    "scaling": (
        "transform",
        {
            "template": "reference_positions",
            "wells": "rotor_phases",
            "seams": "branch_cuts",
            "centre": "center",
            "spread": "std",
            "warps": "quantile_transform",
        },
    ),
    "chemistry": (
        "restraints",
        {"kinds": "atom_types", "closest": "min_distances", "lengths": "mean_distances", "spreads": "distance_stds"},
    ),
}
TRAJECTORY_ESTIMATOR: Renames = {
    "data": ("dataset", TRAJECTORY_DATASET),
    "features": ("featurizer", FEATURIZER),
    "correlation": "statistical_inefficiency",
}
COORDINATE_ESTIMATOR: Renames = {"start": "start_point", "surface": "energy_plane"}
LINEAR_MAP: Renames = {"neighbours": "neighbors", "noise": "noise_variances"}
ENCODER: Renames = {
    "descriptors": {"template": "reference_positions", "centre": "center"},
    "most_log_variance": "max_log_variance",
}
ESTIMATE: Renames = {"is_off": "is_pruned"}
SAMPLED_SNAPSHOT: Renames = {
    "sample": {"log_rest": "base_log_weights"},
    "evaluations": "evaluation_count",
    "walk": "walker_positions",
}
GENERATOR_SNAPSHOT: Renames = {**SAMPLED_SNAPSHOT, "model": {"root": "noise_cholesky", "encoder": ENCODER}}


class ModelRenames(NamedTuple):
    estimator: Renames
    snapshot: Renames


MODEL_RENAMES = {
    "adaptive": ModelRenames(
        estimator=TRAJECTORY_ESTIMATOR,
        snapshot={
            "model": {
                "potential": {"kernels": {"centres": "centers"}, "log_normaliser": "log_normalizer"},
                "map": ("linear_map", LINEAR_MAP),
            }
        },
    ),
    "vae": ModelRenames(
        estimator=TRAJECTORY_ESTIMATOR,
        snapshot={"model": {"noise": ("noise_model", LINEAR_MAP), "encoder": ENCODER}, "bound": "elbo"},
    ),
    "liquid": ModelRenames(
        estimator={**TRAJECTORY_ESTIMATOR, "form": {"contact": "contact_distance", "scale": "three_body_scale"}},
        snapshot={"estimate": ESTIMATE, "width": "map_width", "beads": "bead_positions"},
    ),
    "ising": ModelRenames(
        estimator={"data": ("dataset", {"available": "available_frame_count", "names": "file_names"})},
        snapshot={"estimate": ESTIMATE, "draws": "bootstrap_draws", "correlation": "statistical_inefficiency"},
    ),
    "force-field": ModelRenames(
        estimator={
            "structure": ("dataset", TRAJECTORY_DATASET),
            "given_frames": ("mix_dataset", TRAJECTORY_DATASET),
            "features": ("featurizer", FEATURIZER),
            "layout": {"rotatable": "rotatable_count", "rotors": "rotor_count", "root": "noise_cholesky"},
        },
        snapshot=GENERATOR_SNAPSHOT,
    ),
    "potential": ModelRenames(estimator=COORDINATE_ESTIMATOR, snapshot=GENERATOR_SNAPSHOT),
    "mixture": ModelRenames(
        estimator=COORDINATE_ESTIMATOR,
        snapshot={**SAMPLED_SNAPSHOT, "probes": "probe_points", "roughness": "residual_std"},
    ),
    "calibration": ModelRenames(
        estimator={
            "data": (
                "dataset",
                {
                    "names": "file_names",
                    "measured": "measured_quantity",
                    "conditioned_on": "condition_quantities",
                    "groupings": "grouping_names",
                    "labels": "group_labels",
                },
            ),
            "names": "parameter_names",
            "fit": "pooled_estimate",
            "deviations": "parameter_scales",
            "residual": "rms_residual",
            "priors": {"first": "first_parameter", "second": "second_parameter"},
        },
        snapshot={
            "model": "candidate_name",
            "result": ("posterior", {"new_parameters": "new_group_parameters", "curves": "predictive_curves"}),
        },
    ),
}

# Format 1 stored only a sentence. Those that match none of these say that the fit was stopped or interrupted.
STOP_CODE_PATTERNS = {
    "converged": "did not raise the evidence|bound stopped rising|steps had settled|surface is flat",
    "completed": "were done|every field was fitted|reached its posterior",
    "limit_reached": "the limit of",
    "stalled": "no further component",
    "diverged": "it diverged",
}


def migrate_version_1(document: dict[str, JsonValue], model_name: str) -> dict[str, JsonValue]:
    if model_name not in MODEL_RENAMES:
        raise SchemaError(f"format 1 has no model {model_name!r}")
    renames = MODEL_RENAMES[model_name]
    estimator = dict(document)
    history = estimator.pop("history", [])
    inputs = estimator.pop("inputs", [])
    message = estimator.pop("ending", "")
    if model_name == "force-field":
        # These were the last snapshot's samples, and are rebuilt from it.
        estimator.pop("data", None)
    if isinstance(settings := estimator.get("settings"), dict):
        estimator["settings"] = {name: _coerce_setting(name, value) for name, value in settings.items()}
    return {
        "estimator": rename_fields(estimator, renames.estimator),
        "history": rename_fields(history, renames.snapshot),
        "stop_reason": {"code": _infer_stop_code(str(message), estimator.get("settings")), "message": message},
        "inputs": inputs,
    }


def _coerce_setting(name: str, value: JsonValue) -> JsonValue:
    """Format 1 stored a setting as the user passed it, such as `repair=0` or `bodies=2.0`."""
    if name in ("repair", "ard") and value is not None:
        return bool(value)
    # An integer is also valid for a field of type float.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _infer_stop_code(message: str, settings: JsonValue) -> str:
    code = next((code for code, pattern in STOP_CODE_PATTERNS.items() if re.search(pattern, message)), "interrupted")
    has_fixed_epochs = isinstance(settings, dict) and settings.get("epochs") is not None
    return "completed" if code == "limit_reached" and has_fixed_epochs else code
