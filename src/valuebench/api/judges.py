"""Loads the judge of a review, and says which cards it has not played with."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from valuebench.api.names import load_compiled
from valuebench.api.weights import names_weights, weights_name
from valuebench.engine.contract import Game
from valuebench.envs.policies import RULES
from valuebench.games.ptcg.cards.pool import pool
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.games.ptcg.rules.terms import DECK_SIZE, CardType
from valuebench.judging.judge import Judge
from valuebench.measure.check import fingerprint_of
from valuebench.nets.net import Net
from valuebench.provenance.inputs import Inputs
from valuebench.runs.progress import Progress
from valuebench.search.config import SHIPPED, agent
from valuebench.search.evaluators import NetworkEvaluator
from valuebench.search.policy import Search


class LoadedJudge(NamedTuple):
    judge: Judge
    net: Net | None
    fingerprint: str
    inputs: Inputs

    def unknown_cards(self, cards: Sequence[int]) -> list[list[str]]:
        """Return, for each seat's list, the name of each copy of a card that the judge was not trained on."""
        lists = [cards[first : first + DECK_SIZE] for first in range(0, len(cards), DECK_SIZE)]
        if not lists or not (self.net or self.judge.rollout is RULES):
            return [[] for _ in lists]
        trained_on = self.net and self.net.recipe.get("cards")
        known = set(trained_on or (card for deck in load_decks(()) for card in deck.cards))
        return [
            [
                pool()[card].name
                for card in own
                if card not in known and pool()[card].type != CardType.BASIC_ENERGY
            ]
            for own in lists
        ]


def load_judge(game: Game, given: Any, progress: Progress) -> LoadedJudge:
    """Load any agent, or weights by their name alone. The default is the weights that we ship, or `rules`."""
    if given is None:
        given = SHIPPED if game.weights else RULES.name
    name = weights_name(given) if names_weights(given) else None
    given = agent("argmax", evaluator=given) if name else str(given) if isinstance(given, Path) else given
    simulator = load_compiled(game, "review", progress, given)
    policy, inputs = simulator.policy, Inputs([simulator.source])
    if not isinstance(policy, Search):
        judge = Judge(policy.name, simulator.env, policy, policy)
        return LoadedJudge(judge, None, fingerprint_of(simulator), inputs)
    evaluator = policy.simulations.evaluator
    net = evaluator.net if isinstance(evaluator, NetworkEvaluator) else None
    judge = Judge(
        name or policy.name, simulator.env, policy, policy.simulations.rollout, net.critic if net else None
    )
    return LoadedJudge(judge, net, policy.fingerprint(), inputs)
