"""The options that many commands share, in groups that a config class inherits."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from valuebench.api.config.base import Config, Option
from valuebench.api.options import MAX_WORKERS

if TYPE_CHECKING:
    from valuebench.provenance.inputs import Inputs
    from valuebench.runs.folder import RunFolder
    from valuebench.runs.progress import Progress

MAX_GAMES = 100_000_000
SEEDS = (0, 2**63 - 1)
COMMON = ("seed", "workers", "device")

AnyGame = Annotated[
    Any,
    Option(
        help="The game is mahjong, ptcg, leduc, riichi, openspiel:NAME, pgx:NAME, pettingzoo:NAME, "
        "gymnasium:ID, or your own as file.py:Name."
    ),
]
Decks = Annotated[
    Any,
    Option(
        help="Plays ptcg with these decks. Each is a file, a folder, the name of one that we ship, or all.",
        default="eight of the decks that we ship",
        flag="--deck",
        metavar="DECK",
        repeated=True,
    ),
]
Workers = Annotated[
    int | None,
    Option(
        help="Sets how many threads or processes work at once.",
        limits=(1, MAX_WORKERS),
        default="one for each core",
    ),
]
Ray = Annotated[
    str | None,
    Option(help="Spreads the work over the Ray cluster whose head is at HOST:PORT.", metavar="ADDRESS"),
]


@dataclass(kw_only=True)
class ProgressOptions(Config):
    progress: Annotated[bool, Option(python_only=True)] = True
    """Shows progress on stderr, unless it is false."""

    @cached_property
    def shown(self) -> "Progress":
        from valuebench.runs.progress import Progress

        return Progress(shown=self.progress)


@dataclass(kw_only=True)
class OutputOptions(Config):
    out: Annotated[str | Path | None, Option(metavar="DIR")] = None
    """Names the folder that keeps the run's work and its report. The default is a folder under
    valuebench-runs/ that is named after the settings."""

    @property
    def out_path(self) -> Path | None:
        return Path(self.out) if self.out else None

    def open_run(
        self, label: str, derived: dict[str, Any], inputs: "Inputs | None" = None
    ) -> AbstractContextManager["RunFolder"]:
        """Start or resume the command's run. Its manifest holds the `derived` and the recorded settings."""
        from valuebench.provenance.inputs import Inputs
        from valuebench.runs.folder import open_run

        return open_run(
            self.out_path, self.command, label, derived | self.settings, inputs=inputs or Inputs()
        )


@dataclass(kw_only=True)
class ComputeOptions(ProgressOptions):
    seed: Annotated[int, Option(limits=SEEDS)] = 0
    """Seeds the run, which then gives the same result on any number of workers."""
    workers: Workers = None
    device: Annotated[str, Option(choices=("auto", "cpu", "cuda"))] = "auto"
    """Chooses where games are played. With auto, a GPU is used if there is one that passes its check."""


@dataclass(kw_only=True)
class RunOptions(ComputeOptions, OutputOptions):
    """The options of every command that plays games and keeps them in a folder."""


@dataclass(kw_only=True)
class ClusterOptions(Config):
    ray: Ray = None
    carry: Annotated[str | Path | Sequence[str | Path], Option(metavar="PATH", repeated=True)] = ()
    """Sends the cluster a file or folder that your own code opens."""


@dataclass(kw_only=True)
class DecimalOptions(Config):
    decimal: Annotated[str | None, Option(choices=(".", ","))] = None
    """Gives the table's decimal mark, for numbers such as 1,250 that leave it open."""
