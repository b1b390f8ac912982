"""A coarse-grained force field as a directory of LAMMPS input files, in its real units: Å, fs and kcal/mol."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from engine.core.atomic import write_atomically
from engine.core.constants import ANGSTROM_PER_NM, KJ_PER_KCAL
from engine.core.errors import InputError
from engine.core.fingerprints import require_not_input
from engine.core.types import Array, ignore_progress
from engine.exporters.pair_table import TABLE_ROW_COUNT, create_table_distances
from engine.exporters.request import ExportRequest
from engine.forcefields.potential import EQUILIBRIUM_COSINE
from engine.models.protocols.beads import BeadModel

FS_PER_PS = 1000
FINITE_DIFFERENCE_STEP_NM = 1e-6
MAX_ORTHOGONAL_TILT_ANGSTROM = 1e-5
STEPS_PER_CONTACT_DISTANCE = 200
"""For a bead at the thermal speed. This gives a time step of about 3 fs for water."""
STEPS_PER_DAMPING_TIME = 200


def export_lammps(model: BeadModel, request: ExportRequest) -> None:
    """No file is replaced until all have been written."""
    model = model.convert_to_molar_energy(request.options.temperature)
    files = {
        "in.lammps": _format_input_script(model),
        "pair.table": _format_pair_table(model),
        "beads.data": _format_data_file(model),
    }
    if _has_three_body_term(model):
        files["three_body.sw"] = _format_stillinger_weber_file(model)
    output_directory = Path(request.path)
    try:
        output_directory.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create the directory {output_directory}: {error.strerror}.") from error
    with ExitStack() as pending_writes:
        for name, text in files.items():
            require_not_input(output_directory / name, request.protected_inputs)
            pending_writes.enter_context(write_atomically(output_directory / name)).write_text(text, encoding="utf-8")


def _has_three_body_term(model: BeadModel) -> bool:
    return model.form.three_body.cutoff > 0


def _format_pair_table(model: BeadModel) -> str:
    distances = create_table_distances(model.form)
    step = FINITE_DIFFERENCE_STEP_NM
    differences = model.compute_pair_potential(distances + step) - model.compute_pair_potential(distances - step)
    energies = model.compute_pair_potential(distances) / KJ_PER_KCAL
    forces = -differences / (2 * step) / KJ_PER_KCAL / ANGSTROM_PER_NM
    rows = zip(distances * ANGSTROM_PER_NM, energies, forces, strict=True)
    lines = "".join(
        f"{index} {distance:.10g} {energy:.10g} {force:.10g}\n"
        for index, (distance, energy, force) in enumerate(rows, 1)
    )
    return f"# r (Angstrom), energy (kcal/mol), force (kcal/mol/Angstrom)\n\nPAIR\nN {TABLE_ROW_COUNT}\n\n{lines}"


def _format_stillinger_weber_file(model: BeadModel) -> str:
    term = model.three_body_term
    return (
        "# A = 0 disables the pair part of the Stillinger-Weber potential.\n"
        "# elements, epsilon, sigma, a, lambda, gamma, cos(theta0), A, B, p, q, tol\n"
        f"B B B 1 1 {term.cutoff * ANGSTROM_PER_NM:.10g} {term.prefactor / KJ_PER_KCAL:.10g} "
        f"{term.decay_length * ANGSTROM_PER_NM:.10g} {EQUILIBRIUM_COSINE} 0 0 4 0 0\n"
    )


def _format_data_file(model: BeadModel) -> str:
    (positions,) = model.sample_bead_positions(1, np.random.default_rng(0), ignore_progress) * ANGSTROM_PER_NM
    box = _format_box(model.mapping.mean_box * ANGSTROM_PER_NM)
    atoms = "".join(f"{atom_id} 1 {x:.8f} {y:.8f} {z:.8f}\n" for atom_id, (x, y, z) in enumerate(positions, 1))
    return (
        f"A sample from the coarse-grained model\n\n{len(positions)} atoms\n1 atom types\n\n{box}\n"
        f"Masses\n\n1 {model.mapping.get_molecular_mass():.8g}\n\nAtoms # atomic\n\n{atoms}"
    )


def _format_box(box: Array) -> str:
    """`box` is lower triangular, with one vector in each row."""
    lines = [f"0 {length:.10g} {axis}lo {axis}hi\n" for axis, length in zip("xyz", np.diag(box), strict=True)]
    tilts = box[np.tril_indices(3, k=-1)]
    if np.abs(tilts).max() > MAX_ORTHOGONAL_TILT_ANGSTROM:
        lines.append("{:.10g} {:.10g} {:.10g} xy xz yz\n".format(*tilts))
    return "".join(lines)


def _format_pair_commands(model: BeadModel) -> str:
    style = f"table spline {TABLE_ROW_COUNT}"
    table = f"pair.table PAIR {model.form.cutoff * ANGSTROM_PER_NM:.10g}"
    if not _has_three_body_term(model):
        return f"pair_style {style}\npair_coeff 1 1 {table}"
    return f"pair_style hybrid/overlay {style} sw\npair_coeff 1 1 table {table}\npair_coeff * * sw three_body.sw B"


def _format_input_script(model: BeadModel) -> str:
    thermal_speed = np.sqrt(model.thermal_energy / model.mapping.get_molecular_mass())
    time_step_fs = FS_PER_PS * model.form.contact_distance / STEPS_PER_CONTACT_DISTANCE / thermal_speed
    temperature = f"{model.temperature:g}"
    return f"""\
# A coarse-grained model fitted by Grainscope. In this directory, run: lmp -in in.lammps
# The potential is a free energy, and holds only at this temperature and density.
variable steps index 50000

units real
atom_style atomic
read_data beads.data
{_format_pair_commands(model)}

velocity all create {temperature} 1 mom yes
fix integrator all nve
fix thermostat all langevin {temperature} {temperature} {STEPS_PER_DAMPING_TIME * time_step_fs:.4g} 2 zero yes
timestep {time_step_fs:.3g}
thermo 5000
run 2000

# The columns of rdf.dat are: bin, r (Angstrom), g(r), coordination number.
reset_timestep 0
compute rdf all rdf 140
fix average all ave/time 10 $(v_steps/10) ${{steps}} c_rdf[*] file rdf.dat mode vector
run ${{steps}}
"""
