import json
import subprocess
import sys

from engine.data.writers.frames import EXTENSIONS_WITH_TOPOLOGY, EXTENSIONS_WITHOUT_TOPOLOGY

# Each write gets half, and then all but the last byte, of the space that it needs.
LIMITED_WRITES = """
import json, resource, sys
from pathlib import Path
import engine
from engine.data.writers.arrays import write_array
from engine.data.writers.frames import write_frames

_, run_path, directory, *extensions = sys.argv
run = engine.load(run_path)
directory = Path(directory)
errors = {}
frames = run.sample(300)
boxed = frames[:]
boxed.unitcell_lengths = [[5.0] * 3] * 300
boxed.unitcell_angles = [[90.0] * 3] * 300
writers = {f"new{extension}": lambda path: write_frames(frames, path) for extension in extensions}
writers["boxed.dcd"] = lambda path: write_frames(boxed, path)
writers |= {"new.npy": lambda path: write_array(frames.xyz, path)}
writers |= {"new.grain": run.save, "new.csv": run.bands("phi").save}
for name, write in writers.items():
    write(directory / name)
    size = (directory / name).stat().st_size
    (directory / name).write_text("earlier")
    for limit in (size // 2, size - 1):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        try:
            write(directory / name)
        except engine.InputError as error:
            errors.setdefault(name, []).append(str(error))
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
(directory / "errors.json").write_text(json.dumps(errors))
"""


def test_file_size_limit_keeps_the_old_file_in_every_format(run_path, tmp_path):
    extensions = EXTENSIONS_WITH_TOPOLOGY + EXTENSIONS_WITHOUT_TOPOLOGY
    subprocess.run(
        [sys.executable, "-c", LIMITED_WRITES, run_path, tmp_path, *extensions], check=True, capture_output=True
    )
    errors = json.loads((tmp_path / "errors.json").read_text())
    for name in [*(f"new{extension}" for extension in (*extensions, ".npy", ".grain", ".csv")), "boxed.dcd"]:
        assert errors[name] == [f"Cannot write {tmp_path / name}: File too large."] * 2
        assert (tmp_path / name).read_text() == "earlier"
    assert not list(tmp_path.glob(".grainscope-*"))
