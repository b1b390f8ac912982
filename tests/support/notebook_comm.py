"""Displaying a Panel object as Jupyter does, without a kernel."""

from bokeh.document import Document
from pyviz_comms import Comm


class RecordingComm(Comm):
    def __init__(self):
        super().__init__()
        self._comm = True
        self.messages = []

    def send(self, data=None, metadata=None, buffers=()):
        self.messages.append(data)


def display_with_comm(viewable):
    """Return the root model, and the comm that records what is sent to the browser."""
    document = Document()
    comm = RecordingComm()
    root = viewable.get_root(document, comm)
    document.add_root(root)
    document.hold()
    return root, comm
