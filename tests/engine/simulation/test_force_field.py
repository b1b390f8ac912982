from pathlib import Path

import pytest

from engine import InputError
from engine.simulation.alanine import build_capped_alanine
from engine.simulation.defaults import DEFAULT_FORCE_FIELD
from engine.simulation.force_field import create_system, has_implicit_solvent, is_water_model


@pytest.fixture(scope="module")
def topology():
    return build_capped_alanine().topology


def test_bundled_file_takes_precedence_over_working_directory(topology, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("amber96.xml").write_text("<ForceField/>")
    assert create_system(topology, DEFAULT_FORCE_FIELD).getNumParticles() == 22


def test_implicit_solvent_is_detected(topology):
    assert has_implicit_solvent(create_system(topology, DEFAULT_FORCE_FIELD))
    assert not has_implicit_solvent(create_system(topology, ["amber96.xml"]))


def test_water_model_is_detected():
    assert is_water_model("amber14/tip3p.xml")
    assert not is_water_model("amber96.xml")


def test_missing_file_raises_input_error(topology):
    with pytest.raises(InputError, match=r"no force field 'other\.xml'"):
        create_system(topology, ["other.xml"])


def test_unmatched_residue_raises_input_error(topology):
    with pytest.raises(InputError, match="does not cover ALA 2"):
        create_system(topology.subset(topology.select("not name HA")), DEFAULT_FORCE_FIELD)
