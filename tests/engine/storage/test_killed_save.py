import signal
import subprocess
import sys

import engine
from tests.support.run_assertions import assert_same_run

KILLED_SAVE_SCRIPT = """
import itertools, os, signal, sys
import numpy as np
import engine

save_array = np.save
call_numbers = itertools.count(1)

def save_array_then_exit(*args, **kwargs):
    save_array(*args, **kwargs)
    if next(call_numbers) == 20:
        os.kill(os.getpid(), signal.SIGKILL)

np.save = save_array_then_exit
run = engine.load(sys.argv[1])
run.with_history(run.history[:3]).save(sys.argv[1])
"""


def test_killed_save_leaves_previous_file_intact(run, tmp_path):
    path = tmp_path / "fit.grain"
    run.save(path)
    process = subprocess.run([sys.executable, "-c", KILLED_SAVE_SCRIPT, path], check=False)
    assert process.returncode == -signal.SIGKILL
    assert_same_run(engine.load(path), run)
