import binascii
from unittest.mock import Mock

import pytest

from explorer.components.file_transfer import FileChunk, FileUploader
from tests.support.component_messages import deliver_message

MESSAGE = {"fileName": "a.txt", "fileSize": 9, "offset": 6, "content": "YWJj"}


@pytest.mark.parametrize("is_accepted", [True, False])
def test_chunk_is_decoded_and_acknowledged(is_accepted):
    handler = Mock(return_value=is_accepted)
    uploader = FileUploader(handler)
    deliver_message(uploader, **MESSAGE)
    handler.assert_called_once_with(FileChunk(file_name="a.txt", file_size=9, offset=6, content=b"abc"))
    assert uploader.acknowledgement["isAccepted"] is is_accepted


def test_consecutive_acknowledgements_differ():
    uploader = FileUploader(lambda chunk: True)
    deliver_message(uploader, **MESSAGE)
    first_acknowledgement = uploader.acknowledgement
    deliver_message(uploader, **MESSAGE)
    assert uploader.acknowledgement != first_acknowledgement


def test_malformed_chunk_is_rejected():
    uploader = FileUploader(lambda chunk: True)
    with pytest.raises(binascii.Error):
        deliver_message(uploader, **MESSAGE | {"content": "A"})
    assert uploader.acknowledgement["isAccepted"] is False
