"""Starting a real JupyterLab, and running its cells. The benchmarks use this too."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import nbformat

from tests.support.browser import BrowserTab
from tests.support.servers import Server, run_server

KERNEL_IDLE_TEXT = "Python 3 (ipykernel) | Idle"
OFFLINE_SETTINGS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False}}
DIRECTORY_VARIABLES = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR")
SERVER_OPTIONS = (
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port={port}",
    "--IdentityProvider.token=test",
    "--log-level=ERROR",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=",
)


@contextmanager
def serve_notebook(directory: Path, cell_sources: Sequence[str]) -> Iterator[Server]:
    """Run JupyterLab with all its state in `directory`. The URL is that of a notebook with these code cells."""
    notebook = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(source) for source in cell_sources],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    nbformat.write(notebook, directory / "test.ipynb")
    (directory / "labconfig").mkdir()
    (directory / "labconfig" / "default_setting_overrides.json").write_text(json.dumps(OFFLINE_SETTINGS))
    environment = os.environ | dict.fromkeys(DIRECTORY_VARIABLES, str(directory))
    with run_server("jupyterlab", SERVER_OPTIONS, cwd=directory, env=environment) as server:
        yield Server(f"{server.url}doc/tree/test.ipynb?token=test", server.process)


def run_cell(tab: BrowserTab, cell_index: int) -> None:
    tab.page.locator(".jp-CodeCell .jp-InputPrompt").nth(cell_index).click()
    tab.page.keyboard.press("Control+Enter")
