from contextlib import closing

import pytest

from tests.support.fake_worker import SessionDriver


@pytest.fixture
def driver():
    driver = SessionDriver()
    with closing(driver.session):
        yield driver
