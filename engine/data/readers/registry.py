"""The reader for each file extension, and decompression."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from engine.core.errors import InputError, translate_read_errors
from engine.core.paths import COMPRESSION_MODULES
from engine.data.readers import amber, cif, dcd, gro, hdf5, lammps, netcdf, pdb, psf, universe, xdr, xyz
from engine.data.readers.base import FrameReader, InputTopology, ReaderOptions

CIF_EXTENSIONS = (".cif", ".mmcif", ".pdbx")
DUMP_EXTENSIONS = (".lammpstrj", ".dump", ".lammpsdump")
MDCRD_EXTENSIONS = (".mdcrd", ".crd", ".trj", ".crdbox")
# These formats are held in memory whole.
SIZE_LIMITED_EXTENSIONS = (*CIF_EXTENSIONS, ".mol2")
MAX_IN_MEMORY_FILE_SIZE = 300_000_000
# Trajectories compress by factors of 2 to 10.
MAX_COMPRESSION_RATIO = 100
MAX_FREE_SPACE_FRACTION = 0.9
DECOMPRESSION_BLOCK_SIZE = 1 << 20

BINARY_READERS: dict[str, Callable[[Path, ExitStack], FrameReader]] = {
    ".xtc": xdr.open_xtc,
    ".trr": xdr.open_trr,
    ".dcd": dcd.open_dcd,
    ".h5": hdf5.open_hdf5,
    **dict.fromkeys((".nc", ".netcdf", ".ncdf"), netcdf.open_netcdf),
}
TEXT_READERS: dict[str, Callable[[Path], FrameReader]] = {
    **dict.fromkeys((".pdb", ".ent"), pdb.open_pdb),
    ".gro": gro.open_gro,
    **dict.fromkeys((".xyz", ".extxyz"), xyz.open_xyz),
    ".mol2": universe.open_mol2,
    **dict.fromkeys(CIF_EXTENSIONS, cif.open_cif),
}
TRAJECTORY_EXTENSIONS = (*BINARY_READERS, *TEXT_READERS, *DUMP_EXTENSIONS, *MDCRD_EXTENSIONS)
# Formats that name elements or types, but no residues or bonds. Any other topology is preferred to theirs.
MINIMAL_TOPOLOGY_EXTENSIONS = (".xyz", ".extxyz", *DUMP_EXTENSIONS)
TOPOLOGY_READERS: dict[str, Callable[[Path], InputTopology]] = {
    **dict.fromkeys((".pdb", ".ent"), pdb.read_pdb_topology),
    ".gro": gro.read_gro_topology,
    **dict.fromkeys(CIF_EXTENSIONS, cif.read_cif_topology),
    ".h5": hdf5.read_hdf5_topology,
    ".psf": psf.read_psf,
    **dict.fromkeys((".prmtop", ".parm7", ".prm7", ".top"), amber.read_prmtop),
    ".tpr": partial(universe.read_topology_with_mdanalysis, format_name="TPR"),
    ".mol2": partial(universe.read_topology_with_mdanalysis, format_name="MOL2"),
    **dict.fromkeys((".data", ".lmp"), lammps.read_data_topology),
    **dict.fromkeys((".xyz", ".extxyz"), xyz.read_xyz_topology),
    **dict.fromkeys(DUMP_EXTENSIONS, lammps.read_dump_topology),
}
TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", ".dat", ".xvg", ".npy", ".xlsx", ".json")


def get_format_extension(path: Path) -> str:
    """In lower case and without that of a compression. LAMMPS users also put it first, as in data.water."""
    name = path.stem if path.suffix.lower() in COMPRESSION_MODULES else path.name
    prefix, *suffixes = (f".{part}" for part in name.lower().split("."))
    suffix = suffixes[-1] if suffixes else ""
    is_known = suffix in (*TRAJECTORY_EXTENSIONS, *TOPOLOGY_READERS, *TABLE_EXTENSIONS)
    return prefix if prefix in (".data", ".dump") and not is_known else suffix


def read_topology(path: Path) -> InputTopology:
    extension = get_format_extension(path)
    if extension not in TOPOLOGY_READERS:
        extensions = ", ".join(TOPOLOGY_READERS)
        raise InputError(f"Cannot read a topology from {path}: its extension must be one of {extensions}.")
    with translate_read_errors(path), ExitStack() as resources:
        input_topology = TOPOLOGY_READERS[extension](_prepare_file(path, resources))
    if not input_topology.topology.n_atoms:
        raise InputError(f"Cannot read {path}: it holds no atoms.")
    return input_topology


def require_trajectory_format(path: Path) -> None:
    if get_format_extension(path) not in TRAJECTORY_EXTENSIONS:
        extensions = ", ".join(TRAJECTORY_EXTENSIONS)
        raise InputError(f"Cannot read frames from {path}: its extension must be one of {extensions}.")


def open_trajectory_file(
    path: Path, atom_counts: tuple[int, ...], options: ReaderOptions, resources: ExitStack
) -> FrameReader:
    """The reader is valid until `resources` is closed."""
    extension = get_format_extension(path)
    with translate_read_errors(path):
        plain_path = _prepare_file(path, resources)
        if extension in BINARY_READERS:
            return BINARY_READERS[extension](plain_path, resources)
        if extension in DUMP_EXTENSIONS:
            return lammps.open_dump(plain_path, options.length_unit)
        if extension in MDCRD_EXTENSIONS:
            return amber.open_mdcrd(plain_path, atom_counts, options.cell_angles)
        return TEXT_READERS[extension](plain_path)


def _prepare_file(path: Path, resources: ExitStack) -> Path:
    """The file itself or a decompressed copy, within the size limit of its format."""
    plain_path = _decompress_file(path, resources) if path.suffix.lower() in COMPRESSION_MODULES else path
    extension = get_format_extension(path)
    if extension in SIZE_LIMITED_EXTENSIONS and plain_path.stat().st_size > MAX_IN_MEMORY_FILE_SIZE:
        raise InputError(
            f"Cannot read {path}: {extension} files are limited to {MAX_IN_MEMORY_FILE_SIZE // 10**6} MB. "
            "Convert it to XTC, DCD or NetCDF, which have no limit."
        )
    return plain_path


def _decompress_file(path: Path, resources: ExitStack) -> Path:
    """Into a temporary file, since the readers seek. A stream that is cut off gives the bytes before the cut."""
    directory = resources.enter_context(tempfile.TemporaryDirectory(prefix="grainscope-"))
    plain_path = Path(directory, path.stem)
    max_size = max(MAX_COMPRESSION_RATIO * path.stat().st_size, MAX_IN_MEMORY_FILE_SIZE)
    free_size = shutil.disk_usage(directory).free
    module = import_module(COMPRESSION_MODULES[path.suffix.lower()])
    with module.open(path) as source, plain_path.open("wb") as target, suppress(EOFError):
        while block := source.read1(DECOMPRESSION_BLOCK_SIZE):
            if target.tell() + len(block) > max_size:
                raise InputError(f"Cannot read {path}: it expands more than {MAX_COMPRESSION_RATIO} times.")
            if target.tell() + len(block) > MAX_FREE_SPACE_FRACTION * free_size:
                raise InputError(f"Cannot decompress {path}: the temporary directory is full. Set TMPDIR to another.")
            target.write(block)
    return plain_path
