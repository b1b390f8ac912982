"""For `panel serve`: every browser component, without a session. The label `.log` shows the last callback as JSON."""

import hashlib
import json
from contextlib import nullcontext
from functools import partial
from importlib.resources import files

import mdtraj as md
import numpy as np
import panel as pn

from explorer.compat.bokeh import apply_server_patches, call_periodically_while_connected, disable_nagle_algorithm
from explorer.compat.panel import use_local_stylesheets
from explorer.components.browser_window import BrowserWindow
from explorer.components.file_transfer import FileChunk, FileDownloader, FileUploader
from explorer.components.gallery import ExampleCard, Gallery
from explorer.components.gestures import DragMode, GestureDispatcher
from explorer.components.label import Label
from explorer.components.molecule_viewer import LayerStyle, ViewerLayer, create_molecule_viewer, create_preload_viewer
from explorer.components.render_monitor import RenderMonitor
from explorer.plots.bands import CurveBandPlot
from explorer.views import layout

DOWNLOAD_CONTENT = bytes(range(250))
DOWNLOAD_CHUNK_SIZE = 100

apply_server_patches()
document = pn.state.curdoc
use_local_stylesheets(document)
log = Label(css_classes=["log"], text="[]", width=900)
status = Label(text="loading")
uploaded_content = bytearray()


def log_call(*values):
    log.text = json.dumps(values)


def receive_chunk(chunk):
    uploaded_content[chunk.offset :] = chunk.content
    if len(uploaded_content) == chunk.file_size:
        log_call("upload", chunk.file_name, hashlib.sha256(uploaded_content).hexdigest())
    return True


def send_chunk(file_id, offset):
    if offset == len(DOWNLOAD_CONTENT):
        downloader.clear_chunk()
        return
    content = DOWNLOAD_CONTENT[offset : offset + DOWNLOAD_CHUNK_SIZE]
    chunk = FileChunk(file_name="bytes.bin", file_size=len(DOWNLOAD_CONTENT), offset=offset, content=content)
    downloader.send_chunk(file_id, chunk)


def accept_token(token):
    window.param.update(token=token, query="example=ala2")


def create_button(label, callback):
    return pn.widgets.Button(label=label, on_click=lambda event: callback(), **layout.get_control_options())


def add_preload_viewer():
    viewers.objects = [create_preload_viewer(structure)]


def add_viewer():
    viewer = create_molecule_viewer(is_ngl_loaded=False)
    # NGL infers more bonds than this topology has. If it kept their number, it would log NaN positions.
    atoms, bonds = structure.topology.to_dataframe()
    topology = md.Topology.from_dataframe(atoms, bonds[:-1])
    viewer.set_layers({style.value: ViewerLayer(topology, structure.xyz[0], style) for style in LayerStyle})
    positions = {style.value: structure.xyz for style in LayerStyle}
    viewer.show_frame(
        positions | {"samples": np.concatenate([structure.xyz, structure.xyz + 0.1]), "box": np.empty((0, 3))},
        readout=[("Rg", "0.3 nm")],
        options={
            "noise": {"radiusData": [0.5] * structure.n_atoms},
            "selected_beads": {"sele": "@1", "radiusSize": 0.5},
            "cartoon": {"secondaryStructure": "lhl"},
        },
    )
    viewers.objects = [viewer]


def update_status():
    if monitor.is_rendered:
        status.text = "ready"


def start_updates():
    disable_nagle_algorithm(document)
    call_periodically_while_connected(document, update_status, period_ms=50)


structure = md.load(files("grainscope_assets") / "ala2" / "training.xtc.pdb")
dispatcher = GestureDispatcher(handler_context=nullcontext, is_enabled=lambda: True)
plot = CurveBandPlot("plot", x_label="x", y_label="y")
plot.show_data(np.arange(10) + 0.5, np.arange(10.0), None)
dispatcher.add_drag_aware_pick_handler(plot.figure, partial(log_call, "pick"))
dispatcher.add_lasso_handler(plot.figure, lambda xs, ys: log_call("lasso", min(xs), max(xs), min(ys), max(ys)))
dispatcher.register_figure(plot.figure)

downloader = FileDownloader(send_chunk)
monitor = RenderMonitor()
viewers = layout.create_column()
window = BrowserWindow(handle_token=accept_token, handle_arrow_key=partial(log_call, "arrow"))
window.accepts_arrow_keys = True
gallery = Gallery(
    [ExampleCard("own", "Own data", "A description.")],
    {"first": "First lesson"},
    open_example=partial(log_call, "example"),
    open_lesson=partial(log_call, "lesson"),
)
toolbar = layout.create_toolbar(
    *[create_button(mode.value, partial(dispatcher.set_drag_mode, mode)) for mode in DragMode],
    create_button("Preload", add_preload_viewer),
    create_button("Add viewer", add_viewer),
    layout.create_html_pane(
        f'<button onclick="{dispatcher.create_click_script(partial(send_chunk, "file", 0))}">Download</button>'
    ),
    FileUploader(receive_chunk, caption="Upload", width=100, height=30),
    window,
    status,
)
pn.state.onload(start_updates)
pn.Column(
    toolbar,
    log,
    Label(text="<b>An alert</b>", is_dismissible=True),
    layout.create_row(layout.create_isolated_layout(pn.pane.Bokeh(plot.figure, sizing_mode="stretch_both")), viewers),
    gallery,
    downloader,
    dispatcher.create_listener(),
    monitor,
    sizing_mode="stretch_both",
    **layout.get_style_options("page-background"),
).servable()
