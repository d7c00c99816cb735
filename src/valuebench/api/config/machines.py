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

    join: Annotated[str | None, Option(metavar="ADDRESS")] = None
    """Joins the head at this address. Without it, this node is the head."""
    host: Annotated[str | None, Option(default=HEAD_HOST, metavar="IP")] = None
    """Sets the address on which the head listens."""
    port: Annotated[int | None, Option(limits=(1, 2**16 - 1), default=str(HEAD_PORT))] = None
    """Sets the port on which the head listens."""
    workers: Workers = None
    gpus: Annotated[int | None, Option(limits=(0, 1024))] = None
    """Sets how many GPUs this node offers. The default is all of them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.join is not None and (self.host, self.port) != (None, None):
            raise ValuebenchError("--host and --port are the head's. With --join, leave them out.")


@dataclass
class BenchConfig(ProgressOptions):
    """Measure speed and memory on this machine, in a few minutes."""

    command = "bench"

    parts: Annotated[Sequence[str], Option(metavar="[PART]...", repeated=True)] = ()
    """The parts are speed, cores, adapter, loops, start, protocol, memory, ptcg, streams, learner and
    selfplay, and for a GPU, cuda, cuda-learner and tunings. The default is every part that needs no GPU."""
    _: KW_ONLY
    decks: Decks = ()
