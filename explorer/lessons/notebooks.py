"""The lessons as notebooks. `make lessons` writes them to apps/."""

import json
import sys
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from explorer.lessons.catalog import Lesson, LessonStep, load_lessons

KERNEL_SPECIFICATION = {"name": "python3", "display_name": "Python 3", "language": "python"}


def create_notebook(lesson: Lesson) -> nbformat.NotebookNode:
    cells = [new_markdown_cell(f"# {lesson.title}"), new_code_cell("from explorer import explore")]
    for step_number, step in enumerate(lesson.steps, start=1):
        cells += [
            new_markdown_cell(f"## Step {step_number}\n\n{step.text}\n**{step.question}**"),
            new_code_cell(_format_step_code(lesson.example, step)),
            new_markdown_cell(f"<details><summary>Answer</summary>{step.answer}</details>"),
        ]
    # The default IDs are random, and would change the files each time.
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL_SPECIFICATION})


def write_notebooks(output_directory: Path) -> None:
    for name, lesson in load_lessons().items():
        nbformat.write(create_notebook(lesson), output_directory / f"lesson-{name}.ipynb")


def _format_step_code(example_name: str, step: LessonStep) -> str:
    keywords = [f"{name}={_format_literal(value)}" for name, value in step.settings.items()]
    lines = [f"explorer = explore({', '.join([_format_literal(example_name), *keywords])})"]
    if step.pause:
        lines.append("explorer.pause()")
    if step.skip:
        lines.append("explorer.skip()")
    lines.append(f"explorer.show({', '.join(map(_format_literal, step.panels))})")
    return "\n".join(lines)


def _format_literal(value: object) -> str:
    """Python source, with double quotes around strings."""
    return json.dumps(value) if isinstance(value, str) else repr(value)


if __name__ == "__main__":
    write_notebooks(Path(sys.argv[1]))
