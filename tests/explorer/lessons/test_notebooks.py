from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from explorer.lessons.catalog import Lesson, LessonStep, load_lessons
from explorer.lessons.notebooks import create_notebook, write_notebooks

APPS_DIRECTORY = Path(__file__).parents[3] / "apps"


def read_notebook_files(directory):
    return {path.name: path.read_text(encoding="utf-8") for path in directory.glob("lesson-*.ipynb")}


def list_code(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def test_stored_notebooks_are_current(tmp_path):
    write_notebooks(tmp_path)
    assert read_notebook_files(APPS_DIRECTORY) == read_notebook_files(tmp_path), "Run `make lessons`."


@pytest.mark.parametrize(
    ("playback", "expected_call"),
    [({}, ""), ({"pause": True}, "explorer.pause()\n"), ({"skip": True}, "explorer.skip()\n")],
)
def test_step_becomes_python_code(playback, expected_call):
    settings = {"model": "vae", "ard": False, "dimensions": 1}
    step = LessonStep(panels=["cloud", "phi"], text="", question="", answer="", settings=settings, **playback)
    _, code = list_code(create_notebook(Lesson(title="Title", example="ala2", steps=[step])))
    assert code == (
        'explorer = explore("ala2", model="vae", ard=False, dimensions=1)\n'
        f'{expected_call}explorer.show("cloud", "phi")'
    )


def test_every_step_runs_and_displays():
    sources = []
    started_fits = set()
    for path in sorted(APPS_DIRECTORY.glob("lesson-*.ipynb")):
        import_source, *step_sources = list_code(nbformat.read(path, as_version=4))
        sources.append(import_source)
        for source in step_sources:
            sources.append(source)
            # Only the first of the steps that start the same fit waits for it.
            explore_call = source.splitlines()[0]
            if explore_call not in started_fits:
                sources.append("assert explorer.run.history and not explorer.session.error")
                started_fits.add(explore_call)
            sources.append("explorer.close()")
    # One kernel runs all lessons, since starting it is the slowest part.
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    executed = NotebookClient(notebook, timeout=200, kernel_name="python3").execute()
    output_types = [cell.outputs[-1].output_type for cell in executed.cells if "explorer.show" in cell.source]
    assert output_types == ["execute_result"] * sum(len(lesson.steps) for lesson in load_lessons().values())
