"""The base of the commands' results, which print themselves and write their report's files."""

import html
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rich.console import Group

from valuebench.files import write_text
from valuebench.measure.measurement import Measurement
from valuebench.nets.stored import BEST_FILE
from valuebench.report import terminal
from valuebench.report.ceiling import ceiling_page
from valuebench.report.data import as_dict, decomposition_csv, plain_fields
from valuebench.report.html import render_html
from valuebench.report.page import Page


class Reported(ABC):
    """A result that prints as its command does, also in a notebook."""

    seconds: float  # Without compilation.
    out: Path

    @abstractmethod
    def _page(self) -> Page: ...

    def _fields(self) -> dict[str, Any]:
        return plain_fields(self)

    @property
    def report(self) -> Path:
        return self.out / "report.html"

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return self._fields() | {"seconds": self.seconds, "out": str(self.out)}

    def write_files(self) -> Self:
        """Write result.json and report.html. They hold no time or path, so a seed fixes their bytes."""
        write_text(self.out / "result.json", json.dumps(self._fields(), indent=2) + "\n")
        write_text(self.report, render_html(self._page()))
        return self

    def __rich__(self) -> Group:
        where = terminal.unbroken(f"Took {self.seconds:.1f} s. Report: {self.report}")
        return Group(terminal.render(self._page()), where)

    def __repr__(self) -> str:
        return terminal.as_text(self)

    def _repr_html_(self) -> str:
        page = html.escape(render_html(self._page()))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:48rem;border:0"></iframe>'


class WithWeights(Reported):
    """The result of a run that leaves trained weights in its folder."""

    @property
    def weights(self) -> Path:
        return self.out / BEST_FILE

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"weights": str(self.weights)}


@dataclass(frozen=True, repr=False)
class CeilingResult(Reported, Measurement):
    """The measured figures, such as `result.ceiling.value`."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return ceiling_page(self)

    def _fields(self) -> dict[str, Any]:
        return as_dict(self)


def publish(measurement: Measurement, seconds: float, out: Path) -> CeilingResult:
    """Write a measurement's files to the folder `out`, and return it as a result."""
    write_text(out / "decomposition.csv", decomposition_csv(measurement))
    return CeilingResult(**vars(measurement), seconds=seconds, out=out).write_files()
