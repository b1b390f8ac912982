import pytest

import engine
from engine import InputError
from engine.models.vae.settings import VaeSettings


@pytest.mark.parametrize(
    "options", [{"noise": "independent"}, {"repair": False}, {"sampler": "gibbs"}, {"preset": "published"}]
)
def test_setting_of_global_decoder_selects_it(options):
    assert not VaeSettings.from_options(options).has_local_decoder
    with pytest.raises(InputError, match="only to the global decoder"):
        VaeSettings.from_options({**options, "decoder": "local"})


@pytest.mark.parametrize(("decoder", "expected"), [("auto", "local"), ("local", "local"), ("global", "global")])
def test_decoder_survives_saving(frames, tmp_path, decoder, expected):
    engine.fit(frames, decoder=decoder, max_kernels=1, out=tmp_path / "fit.grain")
    assert engine.load(tmp_path / "fit.grain").info()["decoder"] == expected
