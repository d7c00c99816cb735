"""The process in which someone's Kaggle agent plays one game. It loads `main.py` as Kaggle does."""

import operator
import random
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from valuebench.kaggle import sdk
from valuebench.kaggle.pipe import serve


class Struct(dict[str, Any]):
    """Kaggle hands out dictionaries whose keys are attributes too."""

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__({key: _structured(value) for key, value in fields.items()})
        vars(self).update(self)


def _structured(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_structured, value))
    return Struct(value) if isinstance(value, dict) else value


def _load(main: Path, seed: int) -> Callable[..., Any]:
    """Our `cg.api` goes before one that the folder brings, whose library could not read our positions."""
    package = sys.modules["cg"] = ModuleType("cg")
    package.__path__, vars(package)["api"], sys.modules["cg.api"] = [str(main.parent / "cg")], sdk, sdk
    sys.path.append(str(main.parent))
    random.seed(seed)
    names: dict[str, Any] = {}
    exec(compile(main.read_bytes(), str(main), "exec", dont_inherit=True), names)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed % 2**32)
    agent: Callable[..., Any] = [value for value in names.values() if callable(value)][-1]
    return agent


def run() -> None:
    main, seed, agents = Path(sys.argv[2]), int(sys.argv[3]), list[Any]()
    sys.argv = [str(main)]

    def answer(question: dict[str, Any]) -> dict[str, Any]:
        try:
            if not agents:
                agents.append(_load(main, seed))
            arguments = Struct(question["observation"]), Struct(question["configuration"])
            code = getattr(agents[0], "__code__", None)
            action = agents[0](*arguments[: code.co_argcount if code else 2])
        except BaseException as error:
            frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename != __file__]
            place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
            return {"error": f"{type(error).__name__}: {error!s:.200}{place}"}
        try:
            return {
                "action": list(map(operator.index, action["action"] if isinstance(action, dict) else action))
            }
        except (TypeError, KeyError):
            return {"action": None}

    serve(answer)
