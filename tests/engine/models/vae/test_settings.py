from dataclasses import replace

import pytest

import engine
from engine import InputError
from engine.models.vae.settings import VaeSettings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "cuda:99"}, "cannot use `device=cuda:99`"),
        ({"device": "abacus"}, "cannot use `device=abacus`"),
        ({"preset": "other"}, "Unknown `preset`"),
        ({"learning_rate": 0.0}, "`learning_rate` must be a positive number"),
        ({"epochs": 0}, "`epochs` must be between"),
        ({"max_kernels": 3}, "no setting `max_kernels`"),
    ],
)
def test_invalid_settings_raise_input_error(training, options, message):
    with pytest.raises(InputError, match=message):
        engine.fit(training, model="vae", **options)


def test_explicit_option_overrides_preset():
    settings = VaeSettings.from_options({"preset": "published", "epochs": 5})
    assert settings.epochs == 5
    assert settings.sampler == "gibbs"


def test_run_loads_without_its_training_device(frames, tmp_path):
    run = engine.fit(frames, model="vae", epochs=1)
    estimator = replace(run.estimator, settings=replace(run.settings, device="cuda:99"))
    replace(run, estimator=estimator).save(tmp_path / "run.grain")
    loaded = engine.load(tmp_path / "run.grain")
    assert loaded.settings.device == "cuda:99"
    assert len(loaded.sample(2)) == 2
