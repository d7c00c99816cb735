"""Looks through the rest of a turn for forced wins, and for lines of several moves that are worth simulating.

A simulation tries one move and lets the network play on, so it misses what takes two moves that the network
would not make, such as playing a card and then picking an unusual target. A beam search with limited
discrepancies (Harvey and Ginsberg 1995) finds those, in one sampled world. Other worlds then judge them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

import numpy as np

from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.nets.compiled.records import FREE_STEP, Buffer
from valuebench.nets.policy import NetworkPolicy
from valuebench.search.moves import NO_MOVE, list_moves
from valuebench.search.simulations import Roots, Simulations
from valuebench.stats.snapshots import Floats

_MOST_STEPS: Final = 40
_NODES_AT_ONCE: Final = 4096
# A move that is not the network's costs one, and one more for so much of a logit. So much value pays for one.
_LOGITS_A_DISCREPANCY, _VALUE_A_DISCREPANCY = 8.0, 0.5
_CHECKED_WORLDS, _CHECKED_LINES = 32, 3
_TURNS_FROM_THE_END, _PROBES = 4, 2
_NARROWING: Final = 4  # Where the end of the game seems far, the beam is so many times narrower.
_FIRST_VISIT: Final = -(2**30)  # These worlds are not those of the search's own visits.


class Lines(NamedTuple):
    """Lines of play from some roots, which are in order."""

    owners: Ints
    columns: Ints  # Of the first move, among its root's.
    steps: Ints  # [lines, steps]: the moves' keys, and FREE_STEP where the network chooses.
    lengths: Ints  # The steps up to the last that is not the network's own.
    regrets: Floats  # The sum of the logits by which its moves trail the network's.
    costs: Floats
    values: Floats  # The value head's output at the seat's last decision.

    def only(self, rows: Ints) -> "Lines":
        return Lines._make(each[rows] for each in self)

    @property
    def ranks(self) -> Ints:
        """Each line's place among its root's."""
        return np.arange(len(self.owners)) - np.searchsorted(self.owners, self.owners)

    def best(self, most: int) -> Ints:
        """Return the indices of the most promising lines of each root."""
        order = np.lexsort((self.costs - self.values / _VALUE_A_DISCREPANCY, self.owners))
        return order[self._replace(owners=self.owners[order]).ranks < most]


def _distinct(lines: Lines, found: Buffer, firsts: Ints) -> Flags:
    """Mark the cheapest of a root's lines whose positions look alike to the network, as transpositions do."""
    hashes = np.add.reduceat(found.step_keys ^ found.logits.view(np.int32), firsts) + lines.owners
    hashes += found.outputs[:, 0].view(np.int32).astype(np.int64) << 32
    order, is_distinct = np.argsort(lines.costs, kind="stable"), np.zeros(len(hashes), np.bool_)
    is_distinct[order[np.unique(hashes[order], return_index=True)[1]]] = True
    return is_distinct


@dataclass(frozen=True)
class Planner:
    """Searches turns under a network that plays inside a kernel."""

    simulations: Simulations
    player: NetworkPolicy

    @classmethod
    def of(cls, simulations: Simulations) -> "Planner | None":
        """Return None unless a network plays on to the turn's end, in a game that is won or lost."""
        player, env = simulations.rollout, simulations.env
        if (
            isinstance(player, NetworkPolicy)
            and simulations.evaluator.horizons[0]
            and env.traits.only_wins_count
        ):
            return cls(replace(simulations, device=env), player)
        return None

    def _worlds(self, roots: Roots, owners: Ints, visits: Ints) -> CompiledGames:
        games = self.simulations.open(roots, owners, _FIRST_VISIT - visits)
        assert isinstance(games, CompiledGames)
        return games

    def _extended(
        self, games: CompiledGames, lines: Lines, seats: Ints, step: int
    ) -> tuple[Lines, Ints, Ints]:
        """Return each line with each next move, and for each the game and the action that it goes on by."""
        rows = np.arange(len(lines.owners))
        found = self.player.network.evaluate(games.engine, games.states, rows)
        parents = rows.repeat(found.decisions["count"])
        firsts = np.searchsorted(parents, rows)
        regrets = np.maximum.reduceat(found.logits, firsts)[parents] - found.logits
        is_own = games.current_player(rows) == seats[lines.owners]
        moves = np.flatnonzero(_distinct(lines, found, firsts)[parents] & (is_own[parents] | (regrets == 0)))
        parents, regrets, actions = (
            parents[moves],
            regrets[moves],
            found.moves["action"][moves].astype(np.int64),
        )
        lines = lines._replace(values=np.where(is_own, found.outputs[:, 0], lines.values)).only(parents)
        lines.steps[:, step] = np.where(is_own[parents], found.step_keys[moves], FREE_STEP)
        extended = lines._replace(
            lengths=np.where(regrets > 0, step + 1, lines.lengths),
            regrets=lines.regrets + regrets,
            costs=lines.costs + (regrets > 0) + regrets / _LOGITS_A_DISCREPANCY,
        )
        return extended, parents, actions

    def _explore(self, roots: Roots, beam: int, is_open: Flags) -> Iterator[tuple[Lines, Flags]]:
        """Yield the lines that end the turn at each step, and which of them win, for roots still open."""
        rows = np.arange(len(roots.keys))
        games, none = self._worlds(roots, rows, 0 * rows), np.zeros(len(rows))
        lines = Lines(
            rows, 0 * rows, np.full((len(rows), _MOST_STEPS), FREE_STEP), 0 * rows, none, none, none
        )
        for step in range(_MOST_STEPS):
            lines, parents, actions = self._extended(games, lines, roots.seats, step)
            if step == 0:
                columns = list_moves(games, rows, roots.keys).columns_by_action(games.traits.actions)
                lines = lines._replace(columns=columns[parents, actions])
            lines, rows = lines.only(kept := lines.best(beam)), np.arange(len(kept))
            games = games.copies(parents[kept])
            games.step(rows, actions[kept])
            goes_on = games.standing().running & (games.locate(rows)[0] == roots.turns[lines.owners])
            has_won = games.returns()[rows, roots.seats[lines.owners]] > 0
            yield lines.only(np.flatnonzero(~goes_on)), has_won[~goes_on]
            if not len(rows := np.flatnonzero(goes_on & is_open[lines.owners])):
                return
            games, lines = games.copies(rows), lines.only(rows)

    def _always_win(self, roots: Roots, lines: Lines) -> Flags:
        """Say which lines win within the turn in every one of some new worlds."""
        copies, visits = np.divmod(np.arange(len(lines.owners) * _CHECKED_WORLDS), _CHECKED_WORLDS)
        games, owners = self._worlds(roots, lines.owners[copies], 1 + visits), lines.owners[copies]
        games.play_through(replace(self.player, lines=lines.steps[copies]), roots.turns[owners])
        has_won = games.returns()[np.arange(len(owners)), roots.seats[owners]] > 0
        return np.asarray(has_won.reshape(-1, _CHECKED_WORLDS).all(1))

    def _near_the_end(self, roots: Roots) -> Ints:
        owners, visits = np.divmod(np.arange(len(roots.keys) * _PROBES), _PROBES)
        games = self._worlds(roots, owners, visits)
        games.play_through(self.player, roots.turns[owners] + _TURNS_FROM_THE_END)
        return np.unique(owners[~games.standing().running])

    def forced_wins(self, roots: Roots, beam: int) -> Ints:
        """Return the column that begins the shortest line that surely wins in this turn, or else NO_MOVE."""
        columns, near = np.full(len(roots.keys), NO_MOVE), self._near_the_end(roots)
        far = np.setdiff1d(np.arange(len(roots.keys)), near)
        for rows, width in [*_parts(near, beam), *_parts(far, beam // _NARROWING)]:
            part, is_open = roots.only(rows), np.ones(len(rows), np.bool_)
            for ended, has_won in self._explore(part, width, is_open):
                if has_won.any():
                    winning = ended.only(np.flatnonzero(has_won))
                    winning = winning.only(winning.best(_CHECKED_LINES))
                    sure = winning.only(np.flatnonzero(self._always_win(part, winning))[::-1])
                    columns[rows[sure.owners]], is_open[sure.owners] = sure.columns, False
        return columns

    def promising(self, roots: Roots, beam: int, most: int) -> Lines:
        """Return at most so many lines of each root that leave the network's play after their first move."""
        found = []
        for rows, _ in _parts(np.arange(len(roots.keys)), beam):
            for ended, _won in self._explore(roots.only(rows), beam, np.ones(len(rows), np.bool_)):
                found.append(
                    ended._replace(owners=rows[ended.owners]).only(np.flatnonzero(ended.lengths > 1))
                )
        lines = Lines._make(map(np.concatenate, zip(*found, strict=True)))
        lines = lines.only(lines.best(most))
        lines.steps[np.arange(_MOST_STEPS) >= lines.lengths[:, None]] = FREE_STEP
        return lines


def _parts(rows: Ints, beam: int) -> list[tuple[Ints, int]]:
    """Return the rows in parts whose beams fit into memory together, each with that beam."""
    size = max(1, _NODES_AT_ONCE // beam)
    return [(rows[first : first + size], beam) for first in range(0, len(rows), size)]


def with_lines(roots: Roots, lines: Lines) -> Roots:
    """Return the roots with a further column for each line, so that a search treats it as one more move."""
    (count, width), ranks = roots.actions.shape, lines.ranks
    added, places = ((0, 0), (0, ranks.max(initial=-1) + 1)), (lines.owners, width + ranks)
    actions, logits = (
        np.pad(roots.actions, added, constant_values=NO_MOVE),
        np.pad(roots.logits, added, constant_values=-np.inf),
    )
    steps = np.full((count, actions.shape[1], lines.lengths.max(initial=0)), FREE_STEP)
    actions[places], steps[places] = (
        roots.actions[lines.owners, lines.columns],
        lines.steps[:, : steps.shape[2]],
    )
    logits[places] = roots.logits.max(1)[lines.owners] - lines.regrets
    return roots._replace(actions=actions, logits=logits, lines=steps)
