"""Plays a ptcg match one game at a time, for a Kaggle agent's folder or on the official engine."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Final, NamedTuple

import numpy as np

from valuebench.arena.luck import LuckMeter
from valuebench.arena.match import Schedule, keys_of, pairings_of, start_games
from valuebench.arena.transcripts import Transcript
from valuebench.deferred import orjson
from valuebench.engine.compiler import engine_for
from valuebench.engine.lane import new_lanes
from valuebench.engine.layout import copy, zeros
from valuebench.engine.random import derive_keys
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Guess
from valuebench.envs.simulator import Simulator
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.belief.guessing import DeckGuesser
from valuebench.games.ptcg.decks.deck import shipped_decks
from valuebench.games.ptcg.endings import ENDINGS
from valuebench.games.ptcg.rules.terms import DECK_SIZE, DRAWN_GAME, NONE, SEATS, Event
from valuebench.kaggle.bundle.main import plain_answer
from valuebench.kaggle.formats.battle import Battle
from valuebench.kaggle.formats.events import Json
from valuebench.kaggle.hosting.folder import AgentFolder
from valuebench.kaggle.hosting.loader import Forfeit
from valuebench.kaggle.hosting.logs import log_entry, output_limit
from valuebench.kaggle.hosting.official_games import as_arrays, pack
from valuebench.kaggle.hosting.process import AgentProcess
from valuebench.kaggle.hosting.records import RECORDS, GameRecord, encode_records
from valuebench.kaggle.hosting.sdk_search import search_input
from valuebench.kaggle.hosting.uses import uses_in
from valuebench.kaggle.official.library import OfficialBattle
from valuebench.kaggle.tracking.player import TrackedPlayer, picks_of
from valuebench.runs.folder import Shard
from valuebench.search.policy import Search

Player = Simulator | AgentFolder
Cards = tuple[int, ...]  # An agent's folder plays its own deck in place of these.

_SHARD_ROUNDS: Final = 2
_ROW: Final = np.zeros(1, np.int64)


@cache
def _usual_guess() -> Guess:
    return DeckGuesser([deck.cards for deck in shipped_decks()])


class _HostedGame:
    """One game of a hosted match, and its players by seat."""

    def __init__(self, players: Sequence[Player], policy_key: int) -> None:
        self.players, self.engine, self.policy_key = players, engine_for(GAME), policy_key
        self.off_track = 0
        self.processes: dict[int, AgentProcess] = {}  # Of the seats that have a Kaggle agent.
        self.decks: Sequence[Cards] = [(0,) * DECK_SIZE] * SEATS  # So they stay if the game never begins.
        self.seen: Json | None = None  # The latest observation.
        self.actions: list[int] = []  # On our engine.
        self.replies = b""  # On the official engine, once the game is closed.

    def describe(self) -> dict[str, Any]:
        """Return what `describe_ends` does of a game on our engine, and the decks."""
        current, logs = (self.seen["current"], self.seen["logs"]) if self.seen else ({}, [])
        return {
            "ending": next((ENDINGS[log["reason"]] for log in logs if log["type"] == Event.RESULT), ""),
            "turns": np.int16(current.get("turn", 0)),
            "first_seat": np.int8(current.get("firstPlayer", NONE)),
            "cards": np.array(self.decks, np.int16),
        }


class _OurGame(_HostedGame):
    def open(self, decks: Sequence[Cards], key: int, stack: ExitStack) -> None:
        self._battle = Battle(self.engine, [*decks[0], *decks[1]], key=key)
        self._lanes, self.decks = new_lanes(_ROW + self.policy_key), decks

    def observation(self) -> Json:
        return self._battle.observation()

    def search_input(self, decision: int) -> str:
        keys = derive_keys(self.policy_key, -1, decision)
        world = CompiledEnv(self.engine).determinize(self._battle.stepper.states, _ROW, keys, _usual_guess())
        return search_input(world.states)

    def answer(self, seat: int, player: Simulator, observation: Json) -> list[int]:
        self._lanes["actor"] = seat
        return picks_of(
            player.policy, CompiledGames(self.engine, copy(self._battle.stepper.states), self._lanes, 0)
        )

    def select(self, picks: Sequence[int]) -> None:
        stepper = self._battle.stepper
        actions = stepper.actions_for(picks, stepper.legal()[0])
        self._battle.select(picks)
        self.actions += actions


class _OfficialGame(_HostedGame):
    def open(self, decks: Sequence[Cards], key: int, stack: ExitStack) -> None:
        self._battle = stack.enter_context(OfficialBattle(*decks))
        self.decks, self._tracked = decks, dict[int, TrackedPlayer]()
        self._observations, self._choices = list[bytes](), list[Sequence[int]]()
        stack.callback(self._keep_replies)

    def _keep_replies(self) -> None:
        self.replies = pack(self._battle.frames(), self._observations, self._choices)

    def observation(self) -> Json:
        self._observations.append(self._battle.observation())
        seen: Json = orjson.loads(self._observations[-1])
        return seen

    def search_input(self, decision: int) -> str:
        return self._battle.search_input()

    def answer(self, seat: int, player: Simulator, observation: Json) -> list[int]:
        if seat not in self._tracked:
            policy = player.policy
            guess = (isinstance(policy, Search) and policy.simulations.guess) or _usual_guess()
            self._tracked[seat] = TrackedPlayer(
                self.engine, policy, self.decks[seat], guess, self.policy_key ^ seat
            )
        picks, is_on_track = self._tracked[seat].answer(observation)
        picks = plain_answer(observation) if picks is None else picks
        self.off_track += not is_on_track
        self._tracked[seat].note(picks)
        return picks

    def select(self, picks: Sequence[int]) -> None:
        self._battle.select(picks)
        self._choices.append(picks)


class _Ending(NamedTuple):
    result: int  # NONE at the length cap.
    decisions: int
    forfeit: str = ""  # The cause, if the loser forfeited.


@dataclass(frozen=True)
class HostedMatch(Schedule):
    """A match whose games are played prompt by prompt, through the official engine's formats."""

    agent: Player
    rival: Player
    decks: list[list[tuple[Cards, Cards]]]  # For each seat of the agent's, the pairings by seat.
    is_official: bool
    bank: float
    luck: LuckMeter | None = None  # Only on our engine.

    @property
    def seats(self) -> int:
        return SEATS

    @property
    def usual_rounds(self) -> int:
        return _SHARD_ROUNDS

    def _play(self, game: _OurGame | _OfficialGame, brought: Sequence[Cards], key: int) -> _Ending:
        seat, decision, decks, processes = 0, 0, list(brought), game.processes
        with ExitStack() as stack:
            try:
                for seat, player in enumerate(game.players):
                    if isinstance(player, AgentFolder):
                        seed, limit = game.policy_key ^ seat, output_limit(self.games)
                        processes[seat] = AgentProcess(player.path, seed, self.bank, self.is_official, limit)
                        decks[seat] = stack.enter_context(processes[seat]).deck()
                game.open(decks, key, stack)
                for decision in range(GAME.max_steps):
                    observation = game.seen = game.observation()
                    if observation["current"]["result"] != NONE:
                        return _Ending(observation["current"]["result"], decision)
                    seat = observation["current"]["yourIndex"]
                    if isinstance(player := game.players[seat], AgentFolder):
                        shown = observation | {"search_begin_input": game.search_input(decision)}
                        game.select(processes[seat].answer(shown, decision))
                    else:
                        game.select(game.answer(seat, player, observation))
            except Forfeit as forfeit:
                return _Ending(1 - seat, decision, str(forfeit))
        return _Ending(NONE, GAME.max_steps)

    def _records(self, game: _HostedGame, number: int, ending: _Ending) -> Iterator[GameRecord]:
        for seat, process in game.processes.items():
            folder, rival = game.players[seat], game.players[1 - seat]
            assert isinstance(folder, AgentFolder)
            name = rival.path.name if isinstance(rival, AgentFolder) else rival.policy_name
            forfeit = "" if ending.result == seat else ending.forfeit
            log = log_entry(f"Game {number}, in seat {seat}, against {name}", process.output, forfeit)
            yield GameRecord(folder.origin, log, sorted(set(uses_in(process, folder.origin))))

    def play_shard(self, index: int) -> Shard:
        rows, games = [], []
        for seat, pairings in enumerate(self.decks):
            players = [self.rival, self.agent] if seat else [self.agent, self.rival]
            rounds = self.rounds(index, seat)
            plans = np.stack(
                [rounds, pairings_of(self.seed, rounds, len(pairings)), *keys_of(self.seed, rounds)], 1
            )
            for number, pairing, chance_key, policy_key in plans.tolist():
                games.append(game := (_OfficialGame if self.is_official else _OurGame)(players, policy_key))
                result, decisions, forfeit = ending = self._play(game, pairings[pairing], chance_key)
                gain = 0.0 if result in (NONE, DRAWN_GAME) else 1.0 if result == seat else -1.0
                row = {"round": number, "return": gain, "capped": result == NONE, "decisions": decisions}
                row["forfeit"] = forfeit and f"{'B' if gain > 0 else 'A'} {forfeit}"
                row[RECORDS] = encode_records(self._records(game, number * SEATS + seat, ending))
                rows.append(
                    row | game.describe() | ({"off_track": game.off_track} if self.is_official else {})
                )
        shard = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        if self.is_official:
            return {**shard, **as_arrays([game.replies for game in games])}
        shard |= _transcript(games).as_arrays()
        return {**shard, **self._measure_luck(self.luck, index, games)} if self.luck else shard

    def _measure_luck(self, meter: LuckMeter, index: int, games: Sequence[_HostedGame]) -> Shard:
        env, parts = CompiledEnv(engine_for(GAME)), []
        for seat in range(SEATS):
            rounds = self.rounds(index, seat)
            own, games, blanks = games[: len(rounds)], games[len(rounds) :], zeros(GAME.state, len(rounds))
            if own:
                blanks["cards"]["id"] = [[*game.decks[0], *game.decks[1]] for game in own]
                lineup = [each.policy if isinstance(each, Simulator) else None for each in own[0].players]
                start = partial(start_games, env, seat, (blanks, np.arange(len(own))))
                parts.append(
                    meter.measure(env, lineup, seat, start, keys_of(self.seed, rounds), _transcript(own))
                )
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _transcript(games: Sequence[_HostedGame]) -> Transcript:
    actions = np.array([action for game in games for action in game.actions], np.int64)
    return Transcript(actions, np.array([len(game.actions) for game in games]))
