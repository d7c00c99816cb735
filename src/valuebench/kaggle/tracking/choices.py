"""Lists the opponent's possible answers to a prompt, the likeliest first, given the rest of the log."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, permutations
from typing import Final

from valuebench.games.ptcg.rules.prompts import offers_cards
from valuebench.games.ptcg.rules.terms import (
    ABILITY,
    ATTACK,
    END_TURN,
    HAND_STRIDE,
    NONE,
    RETREAT,
    Area,
    Context,
    Event,
)
from valuebench.kaggle.formats.position import listed
from valuebench.kaggle.formats.stepper import Stepper
from valuebench.kaggle.tracking.logs import LogEntry

_MOST_ANSWERS: Final = 48


def main_actions(stepper: Stepper, first: LogEntry | None) -> list[int]:
    """Return the moves that could log `first`. Abilities, and some attacks and retreats, log nothing."""
    legal, attacks = stepper.legal()
    state, plain = stepper.state, []
    if first and first.kind in (Event.PLAY, Event.ATTACH, Event.EVOLVE):
        player = state["players"][state["seat"]]
        hand, line = listed(player["piles"][Area.HAND]), player["line"].tolist()
        slot = NONE if first.kind == Event.PLAY else int(state["cards"]["holder"][first.first])
        if first.card in hand and (slot == NONE or slot in line):
            plain = [hand.index(first.card) * HAND_STRIDE + (0 if slot == NONE else 1 + line.index(slot))]
    elif first and first.kind == Event.ATTACK:
        plain = [ATTACK + index for index, attack in enumerate(attacks) if attack == first.first]
    elif first and first.kind == Event.TURN_END:
        plain = [END_TURN]
    elif first and (
        first.kind == Event.SWITCH or (first.kind == Event.MOVE_CARD and first.first == Area.ENERGY)
    ):
        plain = [RETREAT]
    silent = [action for action in legal if ABILITY <= action < ATTACK or action == RETREAT]
    return [action for action in dict.fromkeys(plain + silent) if action in legal]


def answers(stepper: Stepper, coming: Sequence[LogEntry], hidden: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Return likely answers as indices of options. `hidden` cards that the log never names are all alike."""
    prompt = stepper.state["prompt"]
    context, least, most = (int(prompt[name]) for name in ("context", "least", "most"))
    options, sizes = listed(prompt["options"]), range(most, least - 1, -1)
    if context == Context.SKILL_ORDER:
        return islice(permutations(range(len(options)), most), _MOST_ANSWERS)
    if not offers_cards(context):
        return chain.from_iterable(combinations(range(len(options)), size) for size in sizes)
    named = {
        card: rank for rank, card in enumerate(dict.fromkeys(card for each in coming for card in each.cards))
    }
    ranked = sorted(range(len(options)), key=lambda index: named.get(options[index], len(named)))
    likeliest = [tuple(ranked[:size]) for size in sizes]
    alike = [index for index in ranked if options[index] in hidden and options[index] not in named]
    distinct = [index for index in ranked if index not in alike[most:]]
    others = (islice(combinations(distinct, size), _MOST_ANSWERS // len(sizes)) for size in sizes)
    return iter(dict.fromkeys(chain(likeliest, *others)))
