from unittest.mock import Mock

from engine.core.errors import InputError
from explorer.session.downloads import CHUNK_SIZE
from explorer.session.job_state import Fitting
from tests.support.fake_worker import create_request
from tests.support.sessions import receive_download, tick_until

LARGE_FILE_SIZE = 5_000_000


def wait_for_chunk(session):
    tick_until(session, lambda: session.downloads.chunk)
    return session.downloads.chunk


def test_files_are_sent_in_order_and_in_chunks(driver, rng):
    session = driver.session
    contents = [rng.bytes(LARGE_FILE_SIZE), b""]
    for content in contents:
        session.downloads.enqueue_content("file", content)
    for expected in contents:
        assert len(wait_for_chunk(session).content) <= CHUNK_SIZE < LARGE_FILE_SIZE
        assert receive_download(session.downloads) == expected


def test_write_error_is_reported_and_next_file_is_sent(driver):
    session = driver.session
    session.downloads.enqueue_file("first", Mock(side_effect=InputError("The disk is full.")))
    session.downloads.enqueue_content("second", b"content")
    assert wait_for_chunk(session).file_name == "second"
    assert session.error == "The disk is full."


def test_stop_cancels_download_and_not_fit(driver):
    session = driver.session
    session.start_fit(create_request())
    driver.deliver_messages(2)
    session.downloads.enqueue_content("file", bytes(LARGE_FILE_SIZE))
    chunk = wait_for_chunk(session)
    session.stop()
    session.downloads.acknowledge_chunk(chunk.file_id, len(chunk.content))
    assert session.downloads.chunk is None
    assert session.downloads.activity == ""
    assert session.job == Fitting()
