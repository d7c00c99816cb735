"""The process in which a bundle searches. It lies in the bundle's `lib` folder, as a script."""

import json
import sys
import time
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from valuebench.kaggle.bundle.pipe import serve

_LIBRARY = Path(__file__).parent
sys.path.append(str(_LIBRARY / "spare"))  # NumPy, where the machine has none.


@cache
def _player() -> Any:
    from valuebench.kaggle.bundle.player import load_player

    deck = [int(id) for id in (_LIBRARY.parent / "deck.csv").read_text().split()]
    return load_player(_LIBRARY, json.loads((_LIBRARY.parent / "agent.json").read_bytes()), deck)


def _answer(question: dict[str, Any]) -> dict[str, Any]:
    observation, kind = question["observation"], "fatal"
    try:
        player, kind = _player(), "error"
        if observation["select"] is None:
            return {}
        if question["last"] is not None:
            player.note(question["last"])
        bank = question["bank"] - (time.time() - question["asked"])
        return dict(player.answer(observation, bank)._asdict())
    except Exception:
        return {kind: traceback.format_exc(limit=-2)}


if __name__ == "__main__":
    serve(_answer)
