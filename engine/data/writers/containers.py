"""HDF5 and NetCDF trajectories, built in memory. On a full disk, their C libraries crash or hide the error."""

import io
import json
from importlib.metadata import version
from typing import NamedTuple

import mdtraj as md
import numpy as np

from engine.core.constants import ANGSTROM_PER_NM
from engine.core.types import Array
from engine.data.topology.record import encode_topology


class NetcdfVariable(NamedTuple):
    dimensions: tuple[str, ...]
    values: Array
    unit: str | None = None


def encode_hdf5(frames: md.Trajectory) -> bytes:
    """In mdtraj's HDF5 convention."""
    import h5py

    arrays = {"coordinates": (frames.xyz, "nanometers")}
    if frames.unitcell_lengths is not None:
        arrays["cell_lengths"] = frames.unitcell_lengths, "nanometers"
        arrays["cell_angles"] = frames.unitcell_angles, "degrees"
    attributes = {
        "conventions": "Pande",
        "conventionVersion": "1.1",
        "program": "Grainscope",
        "programVersion": version("grainscope"),
    }
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        file.attrs.update({name: np.bytes_(value) for name, value in attributes.items()})
        file["topology"] = np.array([json.dumps(encode_topology(frames.topology)).encode()])
        for name, (values, unit) in arrays.items():
            dataset = file.create_dataset(name, data=values, dtype=np.float32, maxshape=(None, *values.shape[1:]))
            dataset.attrs["units"] = np.bytes_(unit)
    return content.getvalue()


def encode_netcdf(frames: md.Trajectory) -> memoryview:
    """In the Amber convention."""
    from netCDF4 import Dataset

    file = Dataset("frames", "w", format="NETCDF3_64BIT_OFFSET", memory=frames.xyz.nbytes)
    file.setncatts(
        {
            "Conventions": "AMBER",
            "ConventionVersion": "1.0",
            "program": "Grainscope",
            "programVersion": version("grainscope"),
        }
    )
    dimensions = {"frame": None, "spatial": 3, "atom": frames.n_atoms, "cell_spatial": 3, "cell_angular": 3, "label": 5}
    for name, size in dimensions.items():
        file.createDimension(name, size)
    variables = _create_netcdf_variables(frames)
    for name, variable in variables.items():
        declaration = file.createVariable(name, variable.values.dtype, variable.dimensions)
        if variable.unit is not None:
            declaration.units = variable.unit
    for name, variable in variables.items():
        file[name][:] = variable.values
    return file.close()


def _create_netcdf_variables(frames: md.Trajectory) -> dict[str, NetcdfVariable]:
    positions = np.float32(ANGSTROM_PER_NM) * frames.xyz
    variables = {
        "spatial": NetcdfVariable(("spatial",), np.array(list("xyz"), "S1")),
        "time": NetcdfVariable(("frame",), frames.time.astype(np.float32), "picosecond"),
        "coordinates": NetcdfVariable(("frame", "atom", "spatial"), positions, "angstrom"),
    }
    if frames.unitcell_lengths is not None:
        angle_labels = np.array([list("alpha"), list("beta "), list("gamma")], "S1")
        lengths = ANGSTROM_PER_NM * frames.unitcell_lengths.astype(float)
        variables |= {
            "cell_spatial": NetcdfVariable(("cell_spatial",), np.array(list("abc"), "S1")),
            "cell_angular": NetcdfVariable(("cell_angular", "label"), angle_labels),
            "cell_lengths": NetcdfVariable(("frame", "cell_spatial"), lengths, "angstrom"),
            "cell_angles": NetcdfVariable(("frame", "cell_angular"), frames.unitcell_angles.astype(float), "degree"),
        }
    return variables
