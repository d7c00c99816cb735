"""Plays a changed deal with the same choices as before, and weighs it by their likelihood.

A changed deal may ask an opponent a question that the old one did not, such as whether to claim a tile. So
each choice has an address, as in lightweight Metropolis-Hastings (Wingate, Stuhlmüller and Goodman 2011).
A choice whose address the old transcript has is made again, and any other is sampled from the policy. The
acceptance ratio is then the likelihood ratio of those made again, however the addresses are given.
"""

import numpy as np

from valuebench.engine.layout import Records, join, take
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.interface import Policy
from valuebench.measure.moves import find_moves, name_moves
from valuebench.measure.witness import Witness
from valuebench.stats.snapshots import Floats

_CHOICE = np.dtype([("address", np.int64), ("row", np.int64), ("move", np.int64, 2), ("log_prob", float)])


class Transcripts:
    """The choices that lead to each of a batch's snapshots."""

    def __init__(self, *parts: Records) -> None:
        choices = join([np.zeros(0, _CHOICE), *parts])
        self._choices = take(choices, np.argsort(choices["address"], kind="stable"))
        self._addresses = self._choices["address"].copy()

    def look_up(self, addresses: Ints) -> tuple[Records, Flags]:
        """Return the choice at each address, and whether there is one."""
        if len(self._addresses) == 0:
            return np.zeros(len(addresses), _CHOICE), np.zeros(len(addresses), np.bool_)
        places = np.searchsorted(self._addresses, addresses).clip(max=len(self._addresses) - 1)
        return take(self._choices, places), self._addresses[places] == addresses

    def updated(self, choices: Records, rows: Flags) -> "Transcripts":
        """Return these transcripts, with those choices in place of the marked rows' own."""
        kept, added = np.flatnonzero(~rows[self._choices["row"]]), np.flatnonzero(rows[choices["row"]])
        return Transcripts(take(self._choices, kept), take(choices, added))


def retell(witness: Witness, own: Policy, opponent: Policy, old: Transcripts) -> tuple[Records, Floats]:
    """Play the witness's games by their old transcripts. Return their choices, and log likelihood ratios."""
    games = witness.games
    assert isinstance(games, CompiledGames)
    traits, log_ratio, made = games.traits, np.zeros(len(witness.owner)), [np.zeros(0, _CHOICE)]
    # A choice's address is its game, the watched seat's prompts so far, its seat and kind, and its number.
    counts = np.zeros((len(log_ratio), traits.seats, len(traits.decision_kinds)), np.int64)
    shape = (len(counts), witness.sightings.depth.max(initial=0) + 1, *counts.shape[1:], traits.max_steps)
    while len(rows := witness.running()):
        counts[rows[games.prompted(rows)]] = 0
        seats, kinds = games.current_player(rows), games.locate(rows)[1]
        place = (rows, witness.prompts[rows], seats, kinds, counts[rows, seats, kinds])
        counts[rows, seats, kinds] += 1
        addresses = np.ravel_multi_index(place, shape)
        choices, is_old = old.look_up(addresses)
        choices["address"], choices["row"] = addresses, rows
        actions, is_own = np.zeros_like(rows), seats == games.seat

        # The seat sees what it saw, so its own choices are as likely as they were, unless its policy peeks.
        is_old &= ~is_own | own.offers_likelihoods
        for policy, is_due in ((own, is_own & ~is_old), (opponent, ~is_own & ~is_old)):
            if is_due.any():
                actions[is_due] = policy.choose(games, rows[is_due])
                choices["move"][is_due] = name_moves(games, rows[is_due], actions[is_due])
        if is_old.any():
            actions[is_old] = find_moves(games, rows[is_old], choices["move"][is_old])

        goes_on = actions >= 0
        if len(weighed := np.flatnonzero(goes_on & ~is_own)):
            likelihoods = opponent.likelihoods(games, rows[weighed], actions[weighed])
            goes_on[weighed] = likelihoods > 0
            log_probs = np.log(likelihoods, out=np.zeros(len(weighed)), where=likelihoods > 0)
            log_ratio[rows[weighed]] += is_old[weighed] * (log_probs - choices["log_prob"][weighed])
            choices["log_prob"][weighed] = log_probs
        made.append(choices)
        games.stop(rows[~goes_on])
        games.step(rows[goes_on], actions[goes_on])
    return join(made), log_ratio
