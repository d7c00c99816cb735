"""Networks as safetensors files, which hold no code."""

import hashlib
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from valuebench.engine.contract import Game
from valuebench.errors import WeightsError
from valuebench.files import atomic_file
from valuebench.nets.net import Net, deserialize
from valuebench.nets.sparse import Arrays

SUFFIX: Final = ".safetensors"
BEST_FILE: Final = f"best{SUFFIX}"  # In the folder of a `train` run.
MOST_BYTES: Final = 2**31
_KEY: Final = "valuebench"
_CHECKSUM: Final = "checksum"  # An array, since a second key of metadata would be written in any order.


def _checksum(description: str, arrays: Arrays) -> NDArray[np.uint8]:
    digest = hashlib.sha256(description.encode())
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def write_arrays(path: Path, description: str, arrays: Arrays) -> None:
    with atomic_file(path) as file:
        file.write(save({**arrays, _CHECKSUM: _checksum(description, arrays)}, {_KEY: description}))


def read_arrays(path: Path) -> tuple[str, Arrays]:
    if not path.is_file():
        raise WeightsError(f"There is no file of weights {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise WeightsError(f"{path} is over {MOST_BYTES:,} bytes, which is the most for weights.")
    try:
        with safe_open(path, "numpy") as file:
            names, description = file.keys(), (file.metadata() or {}).get(_KEY, "")
            arrays = {name: file.get_tensor(name) for name in names}
    except (SafetensorError, TypeError) as error:  # NumPy lacks some of its types.
        raise WeightsError(f"{path} is no safetensors file that we can read: {error}.") from None
    if _CHECKSUM in arrays and arrays.pop(_CHECKSUM).tobytes() != _checksum(description, arrays).tobytes():
        raise WeightsError(f"{path} is damaged: its checksum is wrong.")
    return description, arrays


def is_whole(path: Path) -> bool:
    try:
        return bool(read_arrays(path)[0])
    except WeightsError:
        return False


def save_net(path: Path, net: Net) -> None:
    write_arrays(path, *net.serialize())


def load_net(game: Game, path: Path) -> Net:
    return deserialize(game, str(path), *read_arrays(path))
