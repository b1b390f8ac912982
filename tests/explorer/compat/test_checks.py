import pickle
from importlib.metadata import version
from types import ModuleType

import pytest

from explorer.compat.checks import CompatibilityError, require_attributes


class Target:
    present = None


@pytest.mark.parametrize("owner", [Target, Target(), ModuleType("Target")], ids=["class", "instance", "module"])
def test_error_names_library_version_and_attribute(owner):
    with pytest.raises(CompatibilityError) as raised:
        require_attributes("bokeh", owner, "_absent")
    assert str(raised.value).startswith(f"bokeh {version('bokeh')} has no Target._absent,")


def test_every_name_is_checked():
    with pytest.raises(CompatibilityError, match=r"Target\._absent"):
        require_attributes("bokeh", Target, "present", "_absent")


def test_error_survives_pickling():
    error = CompatibilityError("panel", "Column._preprocess")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
