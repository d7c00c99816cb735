"""Plays a trace on our engine, and stops at the first decision where anything differs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice, zip_longest
from typing import Any

from valuebench.deferred import orjson
from valuebench.engine.compiler import Engine
from valuebench.errors import ValuebenchError
from valuebench.kaggle.formats.battle import Battle
from valuebench.kaggle.parity.coverage import Marks
from valuebench.kaggle.parity.features import feature_differences
from valuebench.kaggle.parity.trace import Trace, digest

_MOST_DIFFERENCES = 12
_ABSENT = "(absent)"


@dataclass(frozen=True)
class Divergence:
    decision: int
    differences: list[str]
    last_op: int  # The last op that ran since the decision before, or 0.
    card: int  # The ID of the card last played or used, or 0.


@dataclass(frozen=True)
class Verdict:
    decisions: int  # How many were compared and agreed.
    divergence: Divergence | None
    is_finished: bool = False
    marks: Marks | int = 0


def differences(official: Any, ours: Any, path: str) -> Iterator[str]:
    """Yield a line for each place where two JSON values differ."""
    if isinstance(official, dict) and isinstance(ours, dict):
        for key in sorted(official | ours, key=lambda key: key == "current"):  # Logs tell the most.
            yield from differences(official.get(key, _ABSENT), ours.get(key, _ABSENT), f"{path}.{key}")
    elif isinstance(official, list) and isinstance(ours, list):
        for index, pair in enumerate(zip_longest(official, ours, fillvalue=_ABSENT)):
            if found := list(differences(*pair, f"{path}[{index}]")):
                yield from found
                if len(official) != len(ours) or (
                    index + 1 < len(ours) and official[index + 1] != ours[index + 1]
                ):
                    return  # The rest has likely just shifted.
    elif official != ours or type(official) is not type(ours):
        theirs, mine = (orjson.dumps(value).decode()[:160] for value in (official, ours))
        yield f"{path}: official {theirs}, ours {mine}"


def _compare(battle: Battle, trace: Trace, decision: int, outcomes: int) -> list[str]:
    found: list[str] = []
    for index, (name, ours) in enumerate(
        {"frame": battle.frame_json(), "observation": battle.observation_json()}.items()
    ):
        if not found and digest(ours) != trace.digests[decision][index]:
            if decision in trace.shown:
                official = orjson.loads(trace.shown[decision][index])
                found += islice(differences(official, orjson.loads(ours), name), _MOST_DIFFERENCES)
            found = found or [f"The {name}'s SHA-1 differs."]
    if (read := battle.outcomes_read) != outcomes:
        found.append(f"tape: the official engine had used {outcomes} chance outcomes, and ours {read}")
    return found


def _card_in_action(trace: Trace, battle: Battle | None, decision: int) -> int:
    if battle is None:
        return 0
    source = int(battle.state["effect"]["source"])
    if battle.journal["last_op"] and source >= 0:
        return trace.ids[source]
    logs = orjson.loads(trace.shown[decision][0])["logs"] if decision in trace.shown else []
    return next((int(log["cardId"]) for log in logs if "cardId" in log), 0)


def lockstep(engine: Engine, trace: Trace, *, features: bool = False) -> Verdict:
    """Replay a trace on our engine, and return how far the two agree."""
    battle = None
    for decision, outcomes in enumerate(accumulate(map(len, trace.tape))):
        try:
            if battle is None:
                battle = Battle(engine, trace.ids, tape=list(chain(*trace.tape)))
            else:
                battle.journal["last_op"] = 0
                battle.select(trace.choices[decision - 1])
            found = _compare(battle, trace, decision, outcomes)
            if features and not found and battle.result is None:
                # The digests agree, so this observation is the official one.
                found = feature_differences(battle.observation(), battle.features())
        except ValuebenchError as error:
            found = [str(error)]
        if found:
            last_op = int(battle.journal["last_op"]) if battle else 0
            divergence = Divergence(decision, found, last_op, _card_in_action(trace, battle, decision))
            return Verdict(decision, divergence, marks=battle.journal["marks"] if battle else 0)
    assert battle is not None
    return Verdict(len(trace.choices), None, battle.result is not None, battle.journal["marks"])
