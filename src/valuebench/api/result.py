"""What `ceiling` and `analyze` return, and the files that they leave."""

import html
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.text import Text

from valuebench.files import write_text
from valuebench.measure.measurement import Measurement
from valuebench.report import terminal
from valuebench.report.data import as_dict, decomposition_csv
from valuebench.report.html import render_html

REPORT_FILE = "report.html"


@dataclass(frozen=True, repr=False)
class CeilingResult(Measurement):
    """The figures as attributes, such as `result.ceiling.value`. It prints as the command does."""

    seconds: float  # Playing or, for `analyze`, reading and estimating. Compilation is left out.
    out: Path

    @property
    def report(self) -> Path:
        return self.out / REPORT_FILE

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return as_dict(self) | {"seconds": self.seconds, "out": str(self.out)}

    def __rich__(self) -> Group:
        where = Text.assemble(
            f"Took {self.seconds:.1f} s. Report: ",
            terminal.plain(str(self.report)),
            overflow="ignore",
            no_wrap=True,
        )
        return Group(terminal.render(self), where)

    def __repr__(self) -> str:
        return terminal.as_text(self)

    def _repr_html_(self) -> str:
        page = html.escape(render_html(self))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:48rem;border:0"></iframe>'


def publish(measurement: Measurement, seconds: float, out: Path) -> CeilingResult:
    """The files hold no time or path, so that a seed gives the same bytes."""
    write_text(out / "result.json", json.dumps(as_dict(measurement), indent=2) + "\n")
    write_text(out / "decomposition.csv", decomposition_csv(measurement))
    write_text(out / REPORT_FILE, render_html(measurement))
    return CeilingResult(**vars(measurement), seconds=seconds, out=out)
