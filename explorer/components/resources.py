"""The JavaScript and CSS of the components."""

from importlib.resources import files

from explorer.compat.resources import read_widget_stylesheet


def read_scripts(*names: str) -> str:
    """Concatenate scripts into one module. Panel loads it from a blob, where a relative import cannot be resolved."""
    return "\n".join(_read_file(f"{name}.js") for name in names)


def _read_file(name: str) -> str:
    return (files("explorer.components") / name).read_text(encoding="utf-8")


STYLESHEET = _read_file("style.css") + read_widget_stylesheet()
CAPTION_STYLESHEET = _read_file("viewer_caption.css")
