import pickle

from engine import InputError
from engine.core.errors import rename_parameters

MESSAGE = "Give `bias_unit`, or fit with `model=vae`. See `other`."


def format_flag(name, value):
    if name == "other":
        return None
    return " ".join(filter(None, ["--" + name.replace("_", "-"), value]))


def test_known_parameters_are_renamed_and_others_kept():
    assert rename_parameters(MESSAGE, format_flag) == "Give --bias-unit, or fit with --model vae. See `other`."


def test_parameters_survive_transfer_between_processes():
    assert pickle.loads(pickle.dumps(InputError(MESSAGE))).parameters == ("bias_unit", "model", "other")
