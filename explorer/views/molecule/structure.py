"""The decoded molecule in 3D, with its measurements."""

from functools import partial
from typing import NamedTuple

import mdtraj as md
import panel as pn

from engine.core.constants import ANGSTROM_PER_NM
from explorer.components.gestures import GestureDispatcher
from explorer.components.molecule_viewer import LayerStyle, RepresentationOptions, ViewerLayer, create_molecule_viewer
from explorer.session.decoded_structure import DecodedStructure
from explorer.session.selection import Selection
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.card import Card
from explorer.views.downloads import download_structures
from explorer.views.molecule.sample_check import format_sample_check_html
from explorer.views.widgets import create_button, create_toggle

DECODED_LAYER = "decoded"
OVERLAY_STYLES = {"samples": LayerStyle.SAMPLES, "nearest": LayerStyle.REFERENCE, "noise": LayerStyle.NOISE}
MIN_CARTOON_RESIDUE_COUNT = 8
EXTRAPOLATION_WARNING = "Far from any training frame: this structure is an extrapolation."
NEAREST_STATE_WARNING = "Far from any training frame: this is the nearest visited state."
UNVISITED_PATH_WARNING = "Far from any training frame: this structure is an interpolation."
DSSP_TO_NGL_CODES = {"H": "h", "E": "e"}
NGL_LOOP_CODE = "l"
# So small that all buttons fit in a window of the minimum width.
BUTTON_MARGIN = (0, 1)


class StructureAnnotations(NamedTuple):
    """The keywords of `MoleculeViewer.show_frame`."""

    readout: list[tuple[str, str]]
    warning: str
    options: dict[str, RepresentationOptions]


def create_structure_card(selection: Selection, gestures: GestureDispatcher) -> Card:
    session = selection.session
    viewer = create_molecule_viewer(is_ngl_loaded=session.is_ngl_loaded)

    def update_layers() -> None:
        styles = {DECODED_LAYER: _select_style(selection), **OVERLAY_STYLES}
        positions = selection.decoded.positions
        viewer.set_layers({name: ViewerLayer(selection.topology, positions, style) for name, style in styles.items()})

    def redraw() -> None:
        decoded = selection.decoded
        annotations = describe_structure(decoded, selection)
        positions = {DECODED_LAYER: decoded.positions}
        options = dict(annotations.options)
        if selection.is_showing_samples:
            positions["samples"] = selection.sample_conditional_positions()
        if selection.is_showing_nearest_frame:
            positions["nearest"] = selection.get_nearest_frame_positions()
        if selection.is_showing_noise:
            positions["noise"] = decoded.positions
            radii = ANGSTROM_PER_NM * selection.run.atom_noise(decoded.point)
            options["noise"] = {"radiusData": radii.astype(float).round(2).tolist()}
        viewer.show_frame(positions, readout=annotations.readout, warning=annotations.warning, options=options)

    def update_caption() -> None:
        viewer.caption_html = format_sample_check_html(session) if selection.is_fitted_to_frames else ""

    def download_structure() -> None:
        session.require_run()
        create_frames = partial(md.Trajectory, selection.decoded.positions, selection.topology)
        download_structures(session, "decoded.pdb", create_frames, position_count=selection.topology.n_atoms)

    # In this order, so that the viewer has a new molecule's topology before its positions.
    session.subscribe(update_layers, Selection.data_changed)
    session.subscribe(
        redraw,
        Selection.decoded,
        Selection.is_showing_samples,
        Selection.is_showing_noise,
        Selection.is_showing_nearest_frame,
    )
    session.subscribe(update_caption, Session.run, Session.job, Session.sample_check, requires=Requirement.DATA)
    controls = layout.create_toolbar(
        create_toggle(selection, "Draws", Selection.is_showing_samples, margin=BUTTON_MARGIN),
        create_toggle(selection, "Noise", Selection.is_showing_noise, margin=BUTTON_MARGIN),
        create_toggle(selection, "Nearest", Selection.is_showing_nearest_frame, margin=BUTTON_MARGIN),
        create_button(session, "Relax", selection.relax_structure, margin=BUTTON_MARGIN),
        pn.HSpacer(),
        create_button(session, "PDB", download_structure, margin=BUTTON_MARGIN),
        margin=(0, 3),
    )
    help_text = "Typical at the marker. Blue: draws. Green: each atom's noise. Orange: the nearest frame."
    return Card("Decoded molecule", help_text, viewer, controls)


def describe_structure(decoded: DecodedStructure, selection: Selection) -> StructureAnnotations:
    """The values below the structure, its warnings, and its secondary structure."""
    warnings = [_get_extrapolation_warning(selection)] if decoded.is_extrapolated else []
    geometry = "valid"
    if selection.is_strained(decoded):
        geometry = "strained"
        warnings.append(
            f"A bond deviates by {decoded.max_bond_error:.3f} nm, and atoms overlap by {decoded.max_overlap:.0%}."
        )
    frame_number = selection.dataset.frame_indices[decoded.nearest_frame_index] + 1
    readout = [
        *_format_conformation(decoded),
        ("geometry", "relaxed" if decoded.is_relaxed else geometry),
        ("free energy", f"{decoded.free_energy:z.1f} kT"),
        ("nearest", f"{frame_number:,}"),
    ]
    options: dict[str, RepresentationOptions] = {}
    if _has_cartoon(selection):
        (dssp_codes,) = md.compute_dssp(md.Trajectory(decoded.positions, selection.topology))
        ngl_codes = "".join(DSSP_TO_NGL_CODES.get(code, NGL_LOOP_CODE) for code in dssp_codes)
        options[DECODED_LAYER] = {"secondaryStructure": ngl_codes}
    return StructureAnnotations(readout=readout, warning=" ".join(warnings), options=options)


def _get_extrapolation_warning(selection: Selection) -> str:
    if not selection.has_local_decoder:
        return EXTRAPOLATION_WARNING
    return UNVISITED_PATH_WARNING if selection.is_showing_film else NEAREST_STATE_WARNING


def _format_conformation(decoded: DecodedStructure) -> list[tuple[str, str]]:
    """φ and ψ if one residue is selected, or else the radius of gyration."""
    if len(decoded.dihedrals) != 1:
        return [("Rg", f"{decoded.radius_of_gyration:.3f} nm")]
    return [(name, f"{angle:z.0f}°".replace("-", "−")) for name, angle in zip("φψ", decoded.dihedrals[0], strict=True)]


def _select_style(selection: Selection) -> LayerStyle:
    if _has_cartoon(selection):
        return LayerStyle.CARTOON
    if selection.estimator.featurizer.restraints.is_bead_model:
        return LayerStyle.BEAD_CHAIN
    return LayerStyle.BALL_AND_STICK


def _has_cartoon(selection: Selection) -> bool:
    """NGL traces a cartoon through the standard atom names of each residue."""
    alpha_carbon_count = sum(atom.name == "CA" for atom in selection.topology.atoms)
    return min(len(selection.residue_labels), alpha_carbon_count) >= MIN_CARTOON_RESIDUE_COUNT
