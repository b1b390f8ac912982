"""File extensions and sidecar files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMPRESSION_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}


@contextmanager
def create_ascii_alias(path: Path) -> Iterator[str]:
    """mdtraj's XTC, TRR and DCD code cannot open a path with non-ASCII characters."""
    if str(path).isascii():
        yield str(path)
        return
    with tempfile.TemporaryDirectory() as directory:
        alias = Path(directory, f"frames{get_extension(path)}")
        alias.symlink_to(path.absolute())
        yield str(alias)


def get_extension(path: Path) -> str:
    """In lower case, such as .xtc or .pdb.gz."""
    suffixes = [suffix.lower() for suffix in path.suffixes] or [""]
    return "".join(suffixes[-2:]) if suffixes[-1] in COMPRESSION_MODULES else suffixes[-1]


def get_topology_sidecar_path(path: Path) -> Path:
    """Where the topology of a coordinates-only file is saved, and looked for."""
    return path.with_name(f"{path.name}.pdb")


def get_record_sidecar_path(path: Path) -> Path:
    """Where `simulate` records its settings."""
    return path.with_name(f"{path.name}.json")
