"""The autoencoder's speed, compared with the published preset and with mlcolvar (`pip install mlcolvar`)."""

import logging
import warnings

import mdtraj as md
import numpy as np
import torch

import engine
from benchmarks import scores
from benchmarks.common import measure_time, parse_data_directory, print_header, print_row
from benchmarks.inputs import load_ala2_reference
from engine.core.types import Array
from engine.models.vae.architectures import create_published_networks
from engine.models.vae.trainer import ElboTrainer, Hyperparameters, TrainingData
from engine.runs.molecule_run import MoleculeRun

TRAINING_FRAME_COUNT = 200
SCORED_SAMPLE_COUNT = 10_000
STEP_COUNT = 2_000
BATCH_SIZE = 64
BATCH_COUNT = 100
LATENT_DIMENSIONS = 2
# Those of the published encoder. The decoder has them in reverse order.
HIDDEN_LAYER_SIZES = (50, 100, 100)


def report_preset(reference: md.Trajectory, preset: str) -> MoleculeRun:
    with measure_time() as timing:
        run = engine.fit(reference, model="vae", frames=TRAINING_FRAME_COUNT, preset=preset)
    sample_scores = scores.compute_scores(run.sample(SCORED_SAMPLE_COUNT), reference)
    print_row(preset, *sample_scores.values(), run.info()["steps"], timing.seconds)
    return run


def time_grainscope_step(features: Array) -> float:
    rng = np.random.default_rng(0)
    frame_count, feature_count = features.shape
    networks = create_published_networks(
        descriptor_count=feature_count, feature_count=feature_count, dimensions=LATENT_DIMENSIONS, rng=rng
    )
    data = TrainingData(descriptor_values=features, features=features, weights=np.ones(frame_count))
    hyperparameters = Hyperparameters(learning_rate=1e-3, batch_size=BATCH_SIZE, has_ard=True)
    trainer = ElboTrainer(networks, data, hyperparameters, device="cpu")
    with measure_time() as timing:
        trainer.run_steps(STEP_COUNT, rng)
    return timing.seconds / STEP_COUNT


def time_mlcolvar_step(features: Array, thread_count: int) -> float:
    """With layers of the same sizes, and without Lightning's logging, checkpoints and validation."""
    import lightning
    from mlcolvar.cvs import VariationalAutoEncoderCV
    from mlcolvar.data import DictDataset, DictModule

    torch.set_num_threads(thread_count)
    _, feature_count = features.shape
    encoder_layers = [feature_count, *HIDDEN_LAYER_SIZES]
    model = VariationalAutoEncoderCV(LATENT_DIMENSIONS, encoder_layers, encoder_layers[::-1])
    dataset = DictDataset({"data": torch.tensor(features, dtype=torch.float32)})
    data_module = DictModule(dataset, lengths=[1.0], batch_size=BATCH_SIZE)
    trainer = lightning.Trainer(
        max_steps=STEP_COUNT,
        limit_val_batches=0,
        accelerator="cpu",
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    with measure_time() as timing:
        trainer.fit(model, data_module)
    return timing.seconds / STEP_COUNT


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.INFO)
    reference = load_ala2_reference(parse_data_directory(__doc__))
    # This warm-up keeps imports and compilation out of the timings.
    engine.fit(reference, model="vae", frames=50)
    print_header("Preset", "rama_js", "rg_w1", "valid", "excess_kt", "steps", "fit (s)")
    report_preset(reference, "default")
    published_run = report_preset(reference, "published")

    features = published_run.model.featurizer.compute_features(reference.xyz[: BATCH_COUNT * BATCH_SIZE])
    print_header("A step of the published networks", "ms")
    print_row("Grainscope", 1000 * time_grainscope_step(features))
    mlcolvar_seconds = min(time_mlcolvar_step(features, thread_count) for thread_count in (1, 2))
    print_row("mlcolvar, the faster of one and two threads", 1000 * mlcolvar_seconds)


if __name__ == "__main__":
    main()
