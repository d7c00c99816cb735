"""Writes one game as a Kaggle episode of `cabt`."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any, Final, NamedTuple

from valuebench.deferred import orjson
from valuebench.engine.layout import Records
from valuebench.engine.runner import Runner
from valuebench.games.ptcg.rules.terms import DECK_SIZE, DRAWN_GAME, NONE, PICK, SEATS, STOP
from valuebench.judging.record import Forfeit
from valuebench.kaggle.episodes.reading import FORFEITS
from valuebench.kaggle.formats.battle import Battle
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.official.library import ENGINE_VERSION

_BANK: Final = 600  # Seconds. A match keeps no clocks, so every step shows Kaggle's full bank.
_HEADER: Final = {
    "name": "cabt",
    "title": "Card Battle",
    "description": "Limited Card Battle.",
    "version": "1.0.0",
    "schema_version": 1,
    "configuration": {
        "episodeSteps": 10_000_000,
        "actTimeout": 0,
        "runTimeout": 6000,
        "bo": 1,
        "version": ENGINE_VERSION,
    },
}


class Replies(NamedTuple):
    """What an engine showed of one game, and the answers that it was given."""

    frames: list[Json]
    observations: list[Json]  # The acting seat's, for each frame. The last may be left out.
    choices: list[list[int]]


def _prompts(states: Records, actions: Sequence[int]) -> Iterator[list[int]]:
    """Yield the actions of each prompt that was answered in full."""
    answer = []
    for action, after in zip(actions, states[1:], strict=True):
        answer.append(int(action))
        if not after["mid_prompt"]:
            yield answer
            answer = []


def replies_of(engine: Runner, states: Records, actions: Sequence[int]) -> Replies:
    """Play a game of ours again, given the state in which each action was taken, and the last one."""
    battle = Battle(engine, states[0]["cards"]["id"].tolist(), key=int(states[0]["chance_key"]))
    replies, picks = Replies([], [], []), None
    for answer in (*_prompts(states, actions), None):
        replies.frames.append(orjson.loads(battle.frame_json()) | {"selected": picks, "ver": ENGINE_VERSION})
        replies.observations.append(battle.observation())
        if answer:
            is_main = answer[0] < PICK
            picks = (
                [battle.actions.index(answer[0])]
                if is_main
                else [each - PICK for each in answer if each != STOP]
            )
            replies.choices.append(picks)
            battle.select(picks)
    return replies


class _Steps:
    """An episode's steps. Each holds the answers to the one before, and a seat keeps its last observation."""

    def __init__(self) -> None:
        self.steps: list[list[Json]] = []
        self._seen: list[Json] = [{"select": None, "logs": [], "current": None}] * SEATS

    def add(self, answers: Sequence[Any], statuses: Sequence[str], observation: Json | None = None) -> None:
        if observation:
            self._seen[observation["current"]["yourIndex"]] = observation
        shared = [{"step": len(self.steps)}, {}]
        shown = [{"remainingOverageTime": _BANK} | shared[seat] | self._seen[seat] for seat in range(SEATS)]
        self.steps.append(
            [
                {"action": answer, "reward": 0, "info": {}, "observation": seen, "status": status}
                for answer, seen, status in zip(answers, shown, statuses, strict=True)
            ]
        )


def _by_seat(seat: int, own: Any, other: Any) -> list[Any]:
    return [own if each == seat else other for each in range(SEATS)]


def lay_out(replies: Replies, cards: Sequence[int], teams: Sequence[str], forfeit: Forfeit | None) -> Json:
    """Return a best of one, laid out as `kaggle_environments` would. `cards` are both deck lists."""
    record, answers = _Steps(), [list(cards[:DECK_SIZE]), list(cards[DECK_SIZE:])]
    record.add([[], []], ["ACTIVE"] * SEATS)
    for frame, observation, picks in zip_longest(*replies):
        current, earlier = frame["current"], record.steps[-1]
        frame |= {"obs": earlier[earlier[0]["status"] != "ACTIVE"]["observation"], "action": answers}
        for player in current["players"]:
            player["remainingTime"] = _BANK
        if current["result"] == NONE:
            record.add(answers, _by_seat(current["yourIndex"], "ACTIVE", "INACTIVE"), observation)
        else:
            record.add(answers, ["DONE"] * SEATS)
        if picks is not None:
            answers = _by_seat(current["yourIndex"], picks, [])
    result = replies.frames[-1]["current"]["result"]
    rewards = [0] * SEATS if result in (NONE, DRAWN_GAME) else _by_seat(result, 1, -1)
    if forfeit:
        status = next((name for name, cause in FORFEITS.items() if cause == forfeit.cause), "ERROR")
        record.add(_by_seat(forfeit.seat, None, []), _by_seat(forfeit.seat, status, "DONE"))
        rewards = _by_seat(forfeit.seat, None, 1)
    for agent, reward in zip(record.steps[-1], rewards, strict=True):
        agent["reward"] = reward
    record.steps[0][0]["visualize"] = replies.frames
    ending = {"rewards": rewards, "statuses": [agent["status"] for agent in record.steps[-1]]}
    return _HEADER | {"info": {"TeamNames": list(teams)}, **ending, "steps": record.steps}
