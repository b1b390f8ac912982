from contextlib import closing

import pytest

from engine import InputError
from engine.data.roles import classify_files
from explorer.session.uploads import UploadStore
from explorer.workers.request import FitRequest


@pytest.fixture
def uploads():
    with closing(UploadStore()) as uploads:
        yield uploads


def upload_file(uploads, file_name, content):
    uploads.write_chunk(file_name=file_name, file_size=len(content), offset=0, content=content)
    return uploads.paths[-1]


def test_chunks_are_joined_under_base_name_in_one_directory(uploads):
    for file_name in ("../../a.xtc", "C:\\data\\b.xtc", ".."):
        uploads.write_chunk(file_name=file_name, file_size=4, offset=0, content=b"ab")
        uploads.write_chunk(file_name=file_name, file_size=4, offset=2, content=b"cd")
    assert [path.name for path in uploads.paths] == ["a.xtc", "b.xtc", "file"]
    assert {path.read_bytes() for path in uploads.paths} == {b"abcd"}
    assert len({path.parent for path in uploads.paths}) == 1


def test_oversized_file_raises_input_error(uploads):
    with pytest.raises(InputError, match="limited to 4 GB"):
        uploads.write_chunk(file_name="huge.xtc", file_size=10**10, offset=0, content=b"a")


def test_missing_chunk_raises_input_error(uploads):
    with pytest.raises(InputError, match="is missing"):
        uploads.write_chunk(file_name="a.xtc", file_size=100, offset=50, content=b"a")


def test_close_deletes_directory(uploads):
    path = upload_file(uploads, "a.xtc", b"a")
    uploads.close()
    assert not path.parent.exists()


def test_files_with_same_name_are_kept_in_order_unless_identical(uploads):
    for file_name, content in [("traj.xtc", b"1"), ("top.pdb", b"t"), ("traj.xtc", b"2"), ("top.pdb", b"t")]:
        upload_file(uploads, file_name, content)
    data_paths, options = classify_files(uploads.paths)
    assert [path.read_bytes() for path in (*data_paths, options["top"])] == [b"1", b"2", b"t"]
    assert uploads.list_labels() == ["traj.xtc", "top.pdb", "2/traj.xtc"]


def test_new_batch_keeps_only_files_of_displayed_and_pending_requests(driver):
    session = driver.session
    displayed_path = upload_file(session.uploads, "displayed.xtc", b"1")
    session.start_fit(FitRequest(data=[displayed_path]))
    driver.complete_jobs()
    session.start_upload_batch()
    unused_path = upload_file(session.uploads, "unused.xtc", b"2")
    session.start_upload_batch()
    pending_path = upload_file(session.uploads, "pending.pdb", b"3")
    session.start_fit(FitRequest(data="data", options={"top": pending_path}))
    session.start_upload_batch()
    assert displayed_path.exists()
    assert pending_path.exists()
    assert not unused_path.exists()
