import signal
import subprocess
import sys

TERMINATED_WRITE = """
import os, signal, sys
from engine.core.atomic import write_atomically

with write_atomically(sys.argv[1]) as temporary_path:
    temporary_path.write_text("partial")
    os.kill(os.getpid(), signal.SIGTERM)
    temporary_path.write_text("complete")
"""


def test_sigterm_keeps_the_target_and_removes_the_temporary_file(tmp_path):
    (tmp_path / "file").write_text("earlier")
    result = subprocess.run([sys.executable, "-c", TERMINATED_WRITE, tmp_path / "file"], check=False)
    assert result.returncode == -signal.SIGTERM
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "earlier")]
