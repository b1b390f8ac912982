import pytest

from engine import InputError
from explorer.app import access


def test_launch_token_is_single_use():
    token = access.create_launch_token()
    assert access.redeem_token(token)
    assert not access.redeem_token(token)


def test_server_token_is_reusable():
    assert access.redeem_token(access.get_token())
    assert access.redeem_token(access.get_token())


@pytest.mark.parametrize("candidate", ["é", None, ""])
def test_invalid_token_is_rejected(candidate):
    assert not access.redeem_token(candidate)


@pytest.mark.parametrize("host", ["name:port", ":80", "name:99999"])
def test_invalid_host_raises_input_error(host):
    with pytest.raises(InputError, match="`host` must be NAME or NAME:PORT"):
        access.list_allowed_origins("127.0.0.1", [host])
