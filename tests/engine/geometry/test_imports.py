import subprocess
import sys

LOADER_MODULES = ("backbone", "bond_graph", "dihedrals", "distances", "periodic", "superposition")


def test_modules_available_to_the_loader_do_not_import_numba():
    imports = ", ".join(f"engine.geometry.{name}" for name in LOADER_MODULES)
    subprocess.run([sys.executable, "-c", f"import sys, {imports}; assert 'numba' not in sys.modules"], check=True)
