"""Driving a session without a display."""

import time

TIMEOUT_S = 120
POLL_INTERVAL_S = 0.01


def tick_until(session, condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline, session.error or session.activity
        session.tick()
        time.sleep(POLL_INTERVAL_S)


def receive_download(downloads):
    """Acknowledge each chunk of the file that is being sent, as the browser does, and return its content."""
    content = b""
    while chunk := downloads.chunk:
        content += chunk.content
        downloads.acknowledge_chunk(chunk.file_id, len(content))
    return content
