"""Operating the Panel objects of a page without a browser."""

import base64

import panel as pn

from explorer.components.file_transfer import FileUploader
from explorer.components.label import Label
from tests.support.component_messages import deliver_message


def find_widget(root, **parameters):
    """The only widget that has these parameter values."""
    (widget,) = [
        each
        for each in root.select(pn.widgets.Widget)
        if all(getattr(each, name, None) == value for name, value in parameters.items())
    ]
    return widget


def click_button(root, label):
    find_widget(root, label=label).value = True


def type_text(root, placeholder_prefix, text):
    (widget,) = [each for each in root.select() if getattr(each, "placeholder", "").startswith(placeholder_prefix)]
    widget.value_input = text


def upload_file(root, path):
    (uploader,) = root.select(FileUploader)
    content = path.read_bytes()
    encoded_content = base64.b64encode(content).decode()
    deliver_message(uploader, fileName=path.name, fileSize=len(content), offset=0, content=encoded_content)


def find_alert(root):
    (alert,) = [each for each in root.select(Label) if each.is_dismissible]
    return alert
