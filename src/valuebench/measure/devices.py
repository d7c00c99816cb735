"""Checks a GPU against the CPU: it plays the same games on both, and compares every byte of every state."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, product
from typing import Any, Final

import numpy as np

from valuebench.engine import lane
from valuebench.engine.cuda.engine import CudaEngine, tunings
from valuebench.engine.features import Allocator, featurize
from valuebench.engine.layout import Records, copy, take
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.env import play_out
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.compiled.playouts import Playouts
from valuebench.envs.policies import PLAIN, RANDOM, RULES
from valuebench.errors import PlayError
from valuebench.runs.folder import Shard

SHARD_GAMES: Final = 8192
_QUICK_GAMES: Final = 96
_FEATURES_EVERY: Final = 7  # In actions. It shares no factor with the numbers of policies and tunings.
_DISCOUNT: Final = 0.97  # So that rounding is compared too.


@dataclass
class Comparison:
    """How much was compared between the two devices, and where they diverged."""

    games: int = 0
    decisions: int = 0  # Those at which the devices agreed.
    playouts: int = 0  # Whole games and replays, of which the results were compared.
    divergences: list[str] = field(default_factory=list)  # The first of each game that had one.

    def as_shard(self) -> Shard:
        return {"comparison": np.frombuffer(json.dumps(vars(self)).encode(), np.uint8)}

    @classmethod
    def total(cls, shards: Iterable[Shard]) -> "Comparison":
        sums = vars(cls())
        for shard in shards:
            for name, value in json.loads(shard["comparison"].tobytes()).items():
                sums[name] += value
        return cls(**sums)


def _differences(cpu: Any, gpu: Any, path: str) -> Iterator[str]:
    if cpu.tobytes() == gpu.tobytes():
        return
    if cpu.shape:
        for index, pair in enumerate(zip(cpu, gpu, strict=True)):
            yield from _differences(*pair, f"{path}[{index}]")
    elif cpu.dtype.names:
        for name in cpu.dtype.names:
            yield from _differences(cpu[name], gpu[name], f"{path}.{name}")
    else:
        yield f"{path} is {cpu} on the CPU, and {gpu} on the GPU"


class _Lockstep:
    """Plays games on both devices, one action at a time, cycling through the policies and the tunings."""

    def __init__(self, gpus: Sequence[CudaEngine], blanks: Records, games: Ints, seed: int) -> None:
        self.gpus, self.host, self.blanks, self.games = gpus, gpus[0].host, blanks, games
        self.keys = derive_keys(seed, 0, games), derive_keys(seed, 1, games)
        known = {"random": RANDOM, "plain": PLAIN, "expert": RULES}
        defines = self.host.game.defines
        self.policies = [each for rule, each in known.items() if each is RANDOM or defines(rule)]
        self.found: dict[int, str] = {}  # The first divergence of each row.
        self.playouts = 0

    def compare(self, rows: Ints, when: str, name: str, cpu: Any, gpu: Any) -> None:
        if cpu.shape != gpu.shape:
            self.found.setdefault(int(rows[0]), f"{when}: the {name} differ in shape.")
            return
        ours, theirs = (each.view(np.uint8).reshape(len(rows), -1) for each in (cpu, gpu))
        for index in np.flatnonzero((ours != theirs).any(axis=1)):
            difference = next(_differences(cpu[index], gpu[index], name))
            self.found.setdefault(int(rows[index]), f"{when}: {difference}.")

    def compare_states(self, rows: Ints, when: str, cpu: CompiledGames, gpu: CompiledGames) -> None:
        self.compare(rows, when, "state", cpu.snapshots(rows), gpu.snapshots(rows))
        self.compare(rows, when, "lane", take(cpu.lanes, rows), take(gpu.lanes, rows))

    def compare_features(self, rows: Ints, when: str, cpu: CompiledGames, gpu: CompiledGames) -> None:
        ours, theirs = (
            featurize(Allocator(each.engine), each.states, rows, oracle=True) for each in (cpu, gpu)
        )
        for name, *pair in zip(ours._fields, ours, theirs, strict=True):
            self.compare(rows, when, name, *pair)

    def compare_playouts(self, rows: Ints, when: str, origins: Records, openings: Sequence[int]) -> None:
        """Play each row out once on both devices, with one combination of tuning, policy and opening."""
        ways = list(product(self.gpus, self.policies, openings))
        for index, (gpu, policy, opening) in enumerate(ways[: len(rows)]):
            owners, lineup = rows[index :: len(ways)], [policy] * self.host.game.seats
            games = Playouts(origins, owners, opening, self.keys[1][owners], self.keys[0][owners])
            ours = play_out(self.host, games, lineup, discount=_DISCOUNT)
            how = f"played out {when} ({gpu.tuning})"
            try:
                self.compare(owners, how, "lane", ours, play_out(gpu, games, lineup, discount=_DISCOUNT))
            except PlayError as error:
                self.found.setdefault(int(owners[error.row]), f"{how}: on the GPU, {error.cause}.")
            self.playouts += len(owners)

    def run(self, *, with_features: bool) -> Comparison:
        cpu = CompiledGames.start_from(self.host, copy(self.blanks), *self.keys)
        gpu = CompiledGames.start_from(self.gpus[0], copy(self.blanks), *self.keys)
        rows, decisions = np.arange(len(self.games)), 0
        reopenings = (lane.REDRAW, lane.RESAMPLE)[: 1 + self.host.game.defines("resample")]
        self.compare_states(rows, "at the start", cpu, gpu)
        self.compare_playouts(rows, "from the start", self.blanks, [lane.START])
        for done in count():
            rows, when = np.setdiff1d(cpu.running(), list(self.found)), f"after {done} actions"
            if len(rows) == 0:
                break
            decisions += int((cpu.states["mid_prompt"][rows] == 0).sum())
            if with_features and done % _FEATURES_EVERY == 0:
                self.compare_features(rows, when, cpu, gpu)
            if done in (1, 30):
                self.compare_playouts(rows, when, cpu.states, reopenings)
            turn, policy = divmod(done, len(self.policies))
            gpu = replace(gpu, engine=self.gpus[turn % len(self.gpus)])
            cpu.advance_for(rows, self.policies[policy].chooser, 1)
            with suppress(PlayError):  # Its lane shows it.
                gpu.advance_for(rows, self.policies[policy].chooser, 1)
            self.compare_states(rows, f"after {done + 1} actions", cpu, gpu)
        said = [f"Game {self.games[row]}, {text}" for row, text in sorted(self.found.items())]
        return Comparison(len(self.games), decisions, self.playouts, said)


def _dealt(blanks: Records, games: Ints, seed: int) -> Records:
    return take(blanks, derive_keys(seed, 2, games) % len(blanks))


def full_check(gpu: CudaEngine, blanks: Records, games: Ints, seed: int) -> Comparison:
    """Compare the games under every tuning, and compare their features too."""
    gpus = [gpu.tuned(each) for each in tunings()]
    return _Lockstep(gpus, _dealt(blanks, games, seed), games, seed).run(with_features=True)


def quick_check(gpu: CudaEngine) -> Comparison:
    """Compare a few games under the GPU's present tuning."""
    games = np.arange(_QUICK_GAMES)
    return _Lockstep([gpu], _dealt(gpu.game.blank_states(), games, 0), games, 0).run(with_features=False)
