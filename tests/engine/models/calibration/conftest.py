import pytest

from tests.support.calibration import calibrate_krypton


@pytest.fixture(scope="package")
def krypton_run():
    return calibrate_krypton()
