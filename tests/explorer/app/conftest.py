import pytest

from explorer.session.session import Session


@pytest.fixture
def session():
    session = Session()
    yield session
    session.close()
