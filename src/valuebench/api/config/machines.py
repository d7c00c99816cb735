"""The options of the commands that offer a machine to a cluster, and that time it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import Decks, ProgressOptions, Workers
from valuebench.errors import ValuebenchError

HEAD_HOST, HEAD_PORT = "127.0.0.1", 6379


@dataclass(kw_only=True)
class ClusterConfig(Config):
    """Run a node of a Ray cluster, for --ray, until Ctrl-C."""

    command = "cluster"

    join: Annotated[
        str | None,
        Option("Joins the head at this address. Without it, this node is the head.", metavar="ADDRESS"),
    ] = None
    host: Annotated[
        str | None, Option("Sets the address on which the head listens.", default=HEAD_HOST, metavar="IP")
    ] = None
    port: Annotated[
        int | None, Option("Sets the port on which the head listens.", (1, 2**16 - 1), default=str(HEAD_PORT))
    ] = None
    workers: Workers = None
    gpus: Annotated[
        int | None, Option("Sets how many GPUs this node offers.", (0, 1024), default="all of them")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.join is not None and (self.host, self.port) != (None, None):
            raise ValuebenchError("--host and --port are the head's. With --join, leave them out.")


@dataclass
class BenchConfig(ProgressOptions):
    """Measure speed and memory on this machine, in a few minutes."""

    command = "bench"

    parts: Annotated[
        Sequence[str],
        Option(
            "The parts are speed, cores, adapter, start, protocol, memory, ptcg, streams and selfplay, "
            "and for a GPU, cuda and tunings.",
            default="every part that needs no GPU",
            metavar="[PART]...",
            repeated=True,
        ),
    ] = ()
    _: KW_ONLY
    decks: Decks = ()
