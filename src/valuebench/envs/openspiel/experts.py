"""Simple `rules` policies for games where random play says little. Each reads only its seat's view."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pyspiel

from valuebench.envs.openspiel.game import Node, SpielGame
from valuebench.envs.openspiel.posterior import enumerate_posterior
from valuebench.envs.python.stepwise import RANDOM, StatePolicy
from valuebench.errors import ValuebenchError

Chooser = Callable[[Node, int, Sequence[int], int], int]

_PIG_HOLD = 20
_CFR_ITERATIONS = 100


def _pig(game: Any) -> Chooser:
    """Holds at 20, or on reaching the goal."""
    goal, (roll, stop) = game.get_parameters()["winscore"], (0, 1)

    def choose(node: Node, seat: int, legal: Sequence[int], key: int) -> int:
        *scores, turn_total, _ = map(int, re.findall(r"\d+", node.spiel.observation_string(seat)))
        return stop if turn_total >= min(_PIG_HOLD, goal - scores[seat]) else roll

    return choose


def _2048(game: Any) -> Chooser:
    """Keeps the tiles in a corner: left, else down, else right, else up."""
    return lambda node, seat, legal, key: max(legal)


def _gin_rummy(game: Any) -> Chooser:
    """Keeps its deadwood least, knocks as soon as it can, and lays its best melds."""
    rummy, sizes = pyspiel.gin_rummy, game.get_parameters()
    utils = rummy.GinRummyUtils(sizes["num_ranks"], sizes["num_suits"], sizes["hand_size"])

    def choose(node: Node, seat: int, legal: Sequence[int], key: int) -> int:
        hand = node.spiel.hands()[seat]
        if len(legal) == 1 or rummy.KNOCK_ACTION in legal:
            return legal[-1]
        if rummy.DRAW_UPCARD_ACTION in legal:
            gains = utils.min_deadwood(hand, node.spiel.upcard()) < utils.min_deadwood(hand) - 3
            return rummy.DRAW_UPCARD_ACTION if gains else legal[-1]
        if melds := [action for action in legal if action >= rummy.MELD_ACTION_BASE]:
            best = {rummy.MELD_ACTION_BASE + utils.meld_to_int(meld) for meld in utils.best_meld_group(hand)}
            return max(melds, key=best.__contains__)
        if rummy.PASS_ACTION in legal:
            return legal[0]  # Lays off what it can.
        loose = set(hand).difference(*utils.best_meld_group(hand))
        return max(legal, key=lambda card: (card in loose, utils.card_value(card)))

    return choose


def _hanabi(game: Any) -> Chooser:
    """Plays a card known to fit, else tells the next seat of one, else discards its oldest."""

    def choose(node: Node, seat: int, legal: Sequence[int], key: int) -> int:
        text = node.spiel.observation_string(seat)
        wanted = {
            colour: int(height) + 1 for colour, height in re.findall(r"([A-Z])(\d)", text.split("\n")[2])
        }
        own, partner = (
            re.findall(r"(\w)(\w) \|\| (\w)(\w)\|([A-Z]+)(\d+)", hand) for hand in text.split("-----")[:2]
        )
        moves = {node.spiel.action_to_string(seat, action): action for action in legal}
        wishes = [
            f"(Play {place})"
            for place, (*_, colours, ranks) in enumerate(own)
            if all(wanted[colour] == int(rank) for colour in colours for rank in ranks)
        ]
        for colour, rank, told_colour, told_rank, *_ in partner:
            if wanted[colour] == int(rank) and "X" in (told_colour, told_rank):
                wishes.append(
                    f"(Reveal player +1 rank {rank})"
                    if told_rank == "X"
                    else f"(Reveal player +1 color {colour})"
                )
        return next((moves[wish] for wish in [*wishes, "(Discard 0)"] if wish in moves), legal[-1])

    return choose


_EXPERTS = {
    "pig": (_pig, 2**16),
    "2048": (_2048, 2**16),
    "gin_rummy": (_gin_rummy, 2**13),
    "hanabi": (_hanabi, 2**13),
}


def expert_for(game: SpielGame) -> StatePolicy | None:
    if game.kind.short_name not in _EXPERTS:
        return None
    make, decisions_per_second = _EXPERTS[game.kind.short_name]
    return StatePolicy("rules", make(game.spiel), decisions_per_second)


def solve(game: SpielGame) -> Any:
    """The `cfr` policy: near an equilibrium, for a hidden-information game small enough to enumerate."""
    if not enumerate_posterior(game, RANDOM):
        raise ValuebenchError(
            "The policy cfr needs a small game with hidden information, such as leduc_poker."
        )
    solver = pyspiel.CFRPlusSolver(game.spiel)
    for _ in range(_CFR_ITERATIONS):
        solver.evaluate_and_update_policy()
    return solver.tabular_average_policy()
