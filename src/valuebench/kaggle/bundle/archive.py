"""Packs a submission: our Python, the engine as machine code, a deck and the agent's settings."""

import gzip
import io
import json
import tarfile
from collections.abc import Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, BinaryIO, Final

from valuebench.engine.compiler import Engine
from valuebench.kaggle.bundle.exporting import export
from valuebench.kaggle.bundle.player import ENGINE_FILE, WEIGHTS_FILE, packed
from valuebench.nets.net import Net
from valuebench.nets.sparse import SparseNetwork
from valuebench.nets.stored import SUFFIX

FORMAT: Final = 1
MOST_BYTES: Final = 197 * 2**20
_PACKAGE: Final = Path(__file__).parents[2]
_CARRIED: Final = (
    "__init__.py",
    "errors.py",
    "deferred.py",
    "engine/*.py",
    "engine/jit/*.py",
    "envs/*.py",
    "envs/compiled/*.py",
    "games/__init__.py",
    "games/ptcg/**/*.*",
    "kaggle/__init__.py",
    *(f"kaggle/{name}/*.py" for name in ("bundle", "formats", "tracking")),
    "nets/*.py",
    "nets/compiled/*.py",
    "nets/dense/*.py",
    "search/*.py",
    "stats/__init__.py",
    "stats/snapshots.py",
)


def _is_source(path: Path) -> bool:
    return "__pycache__" not in path.parts and path.is_file() and path.suffix != SUFFIX


def _files(
    engine: Engine, deck: Sequence[int], settings: dict[str, Any], net: Net | None
) -> Iterator[tuple[str, bytes]]:
    here = Path(__file__).parent
    sparse = [each for each in (net.networks.values() if net else ()) if isinstance(each, SparseNetwork)]
    yield "main.py", (here / "main.py").read_bytes()
    yield "deck.csv", "".join(f"{id}\n" for id in deck).encode()
    yield "agent.json", json.dumps({"format": FORMAT} | settings).encode()
    yield "lib/worker.py", (here / "worker.py").read_bytes()
    yield f"lib/{ENGINE_FILE}", export(engine, sparse[0].compiled if sparse else None)
    if net:
        yield f"lib/{WEIGHTS_FILE}", packed(net)
    for path in filter(_is_source, sorted(path for pattern in _CARRIED for path in _PACKAGE.glob(pattern))):
        source = here / "no_overloads.py" if path.name == "overloads.py" else path
        yield f"lib/valuebench/{path.relative_to(_PACKAGE).as_posix()}", source.read_bytes()
    for file in sorted(distribution("numpy").files or ()):
        if not {"..", "tests"} & {*file.parts} and _is_source(path := Path(file.locate())):
            yield f"lib/spare/{file}", path.read_bytes()


def write_archive(
    file: BinaryIO, engine: Engine, deck: Sequence[int], settings: dict[str, Any], net: Net | None
) -> None:
    """Write the bundle as a gzipped tar file that holds no time, owner or path of this machine."""
    with (
        gzip.GzipFile("", "wb", 3, file, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for name, content in _files(engine, deck, settings, net):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
