"""The benchmarks' argument parsing, timing and Markdown tables."""

import argparse
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

type ModelName = Literal["adaptive", "vae"]

MODEL_NAMES: tuple[ModelName, ...] = ("adaptive", "vae")
GRAINSCOPE_COMMAND = (sys.executable, "-m", "explorer")


@dataclass
class Timing:
    seconds: float = math.nan
    """Wall-clock time. It is set when the block of `measure_time` ends."""


@contextmanager
def measure_time() -> Iterator[Timing]:
    timing = Timing()
    start_time = time.perf_counter()
    yield timing
    timing.seconds = time.perf_counter() - start_time


def create_argument_parser(description: str | None, *, requires_data: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, required=requires_data, help="A directory with the files that docs/benchmarks.md names."
    )
    return parser


def parse_data_directory(description: str | None) -> Path | None:
    return create_argument_parser(description).parse_args().data


def print_row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float | np.floating) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))
