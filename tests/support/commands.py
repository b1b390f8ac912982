"""Running the `grainscope` command in a subprocess."""

import subprocess
import sys


def run_command(*arguments):
    command = [sys.executable, "-m", "explorer", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
