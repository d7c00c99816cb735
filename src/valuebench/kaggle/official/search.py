"""The official engine's own search, for agents that play on it."""

from collections.abc import Sequence
from typing import Any

from valuebench.deferred import orjson
from valuebench.kaggle.official.library import agent_pointer, int_array, library


class Search:
    def __init__(self) -> None:
        self._library, self._agent = library(), agent_pointer()

    @staticmethod
    def _state(reply: bytes) -> Any:
        parsed = orjson.loads(reply)
        if parsed["state"] is None:
            raise ValueError(f"The official engine refuses that, with error {parsed['error']}.")
        return parsed["state"]

    def begin(self, blob: str, zones: Sequence[Sequence[int]], manual_coin: bool) -> Any:
        arrays = map(int_array, zones)
        return self._state(
            self._library.SearchBegin(self._agent, blob.encode(), len(blob), *arrays, int(manual_coin))
        )

    def step(self, number: int, picks: Sequence[int]) -> Any:
        return self._state(self._library.SearchStep(self._agent, number, int_array(picks), len(picks)))

    def release(self, number: int) -> None:
        self._library.SearchRelease(self._agent, number)

    def end(self) -> None:
        self._library.SearchEnd(self._agent)
