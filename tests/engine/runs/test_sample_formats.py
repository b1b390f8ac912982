import mdtraj as md
import numpy as np
import pytest

EXTENSIONS_WITH_TOPOLOGY = ["pdb", "pdb.gz", "cif", "gro", "h5"]
EXTENSIONS_WITHOUT_TOPOLOGY = ["xtc", "TRR", "dcd", "nc", "mdcrd", "xyz", "lammpstrj"]
# The title records of a DCD file, which hold the time of writing.
DCD_TITLE_START = 100
DCD_TITLE_END = 260


@pytest.mark.parametrize("sample_count", [1, 50])
def test_dcd_bytes_match_mdtraj(run, tmp_path, sample_count):
    run.sample(sample_count, out=tmp_path / "actual.dcd").save(str(tmp_path / "expected.dcd"))
    actual = (tmp_path / "actual.dcd").read_bytes()
    expected = (tmp_path / "expected.dcd").read_bytes()
    assert actual[:DCD_TITLE_START] == expected[:DCD_TITLE_START]
    assert actual[DCD_TITLE_END:] == expected[DCD_TITLE_END:]


@pytest.mark.parametrize("extension", EXTENSIONS_WITH_TOPOLOGY + EXTENSIONS_WITHOUT_TOPOLOGY)
def test_samples_round_trip_through_a_non_ascii_path(run, tmp_path, extension):
    samples = run.sample(3, out=tmp_path / f"née.{extension}")
    path = (tmp_path / f"née.{extension}").rename(tmp_path / f"read.{extension.lower()}")
    options = {} if extension in EXTENSIONS_WITH_TOPOLOGY else {"top": run.data.frames.topology}
    np.testing.assert_allclose(md.load(str(path), **options).xyz, samples.xyz, atol=6e-4)
