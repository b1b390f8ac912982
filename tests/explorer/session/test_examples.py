import subprocess
import sys

import pytest

from engine.runs.model_registry import get_registration
from explorer.session.examples import EXAMPLES, create_example_request


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_has_declared_options_and_existing_files(name):
    request = create_example_request(name)
    assert request.options.keys() - get_registration(request.get_model_name()).get_declarations().keys() == {"model"}
    assert request.is_bundled_run == EXAMPLES[name].has_bundled_run
    paths = [path for path in (request.data, request.saved_run, request.reference) if path not in (None, name)]
    assert all(path.is_file() for path in paths)


def test_bundled_run_is_used_only_with_its_own_options():
    assert create_example_request("water", {"frames": 20}).is_bundled_run
    assert not create_example_request("water", {"frames": 10}).is_bundled_run
    assert not create_example_request("water").override_options({}).is_bundled_run


def test_start_page_modules_import_no_heavy_library():
    code = """
import sys
import explorer.session.links, explorer.session.session
print(sorted(sys.modules.keys() & {"mdtraj", "numba", "panel", "scipy", "torch"}))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
