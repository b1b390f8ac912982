import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine import InputError
from tests.support.archives import rewrite_member
from tests.support.run_assertions import assert_same_run


def assert_damage_reported_or_harmless(content, run_path):
    damaged_path = run_path.with_name("damaged.grain")
    damaged_path.write_bytes(content)
    try:
        reopened = engine.load(damaged_path)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert_same_run(reopened, engine.load(run_path))


@given(fraction=st.floats(0, 1, exclude_max=True), is_truncated=st.booleans())
def test_corruption_at_any_offset_is_reported_or_harmless(run_path, fraction, is_truncated):
    content = bytearray(run_path.read_bytes())
    content[int(fraction * len(content))] ^= 0xFF
    if is_truncated:
        del content[1 + int(fraction * (len(content) - 1)) :]
    assert_damage_reported_or_harmless(content, run_path)


def test_info_equals_summary_of_run(run, run_path):
    assert engine.info(run_path).items() >= run.info().items()


def test_newer_format_is_rejected(run_path, tmp_path):
    path = rewrite_member(
        run_path, tmp_path / "newer", "manifest.json", lambda old: json.dumps(json.loads(old) | {"version": 99})
    )
    with pytest.raises(InputError, match="newer Grainscope"):
        engine.load(path)


def test_pickled_array_is_rejected(run_path, tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    with pytest.raises(InputError, match="damaged"):
        engine.load(rewrite_member(run_path, tmp_path / "pickled", "arrays/3.npy", lambda old: pickled.getvalue()))


def test_full_disk_keeps_old_file_and_leaves_no_temporary_file(run, tmp_path, monkeypatch):
    def raise_disk_full(*arguments, **options):
        raise OSError(28, "No space left on device")

    (tmp_path / "fit.grain").write_text("earlier")
    monkeypatch.setattr(np, "save", raise_disk_full)
    with pytest.raises(InputError, match="No space left"):
        run.save(tmp_path / "fit.grain")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("fit.grain", "earlier")]


@pytest.mark.parametrize(
    ("member_name", "transform", "message"),
    [
        ("manifest.json", lambda old: old[:-1] + b', "pad": [' + b"[]," * 10**6 + b"0]}", "limited to 2 MB"),
        ("run.json", lambda old: old[:-1] + b', "pad": [' + b"[]," * 3 * 10**6 + b"0]}", "5,000,000 values"),
        ("run.json", lambda old: old.replace(b'{"array": 1}', b'{"array": 0}'), "referenced twice"),
        ("run.json", lambda old: b"[" * 10**6, "damaged"),
    ],
)
def test_document_that_would_exhaust_memory_is_rejected(run_path, tmp_path, member_name, transform, message):
    with pytest.raises(InputError, match=message):
        engine.load(rewrite_member(run_path, tmp_path / "padded", member_name, transform))


def test_excessive_compression_ratio_is_rejected(run_path, tmp_path):
    path = run_path.copy(tmp_path / "compressed")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("arrays/9999.npy", bytes(400_000_000))
    with pytest.raises(InputError, match="100 times its packed size"):
        engine.info(path)


def test_array_header_beyond_member_size_is_rejected_before_allocation(run_path, tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**13,)})
    with pytest.raises(InputError, match="shorter than its header"):
        engine.load(rewrite_member(run_path, tmp_path / "inflated", "arrays/3.npy", lambda old: header.getvalue()))
