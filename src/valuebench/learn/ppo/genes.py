"""The settings of PPO, which evolution may vary."""

from typing import Any, Final, NamedTuple

CRITIC_FREE, SHARED, STANDALONE = CRITIC_MODES = ("none", "reward_predictor", "standalone")

# What a decision costs on a CPU, where playing it costs 1. They were measured once, so that seeds carry over.
_EPOCH_COST: Final = {CRITIC_FREE: 0.9, SHARED: 1.0, STANDALONE: 1.25}
_PREDICTION_COST: Final = 0.25


class Genes(NamedTuple):
    critic_mode: str = STANDALONE
    rate: float | None = None  # Unless it is set, it follows how far each update moves the policy.
    clip: float = 0.2
    entropy: float = 0.03  # Its weight in the loss.
    epochs: int = 1
    update_games: int = 512
    batch: int = 512  # Decisions.
    exploring: float = 0.2  # At the start, the share of moves that are not the policy's favourite.
    replays: int = 4  # Of each start, without a critic.
    trace: float = 0.7  # The lambda of GAE, from one of a seat's decisions to its next.
    value_weight: float = 0.5  # Of a reward predictor's loss.
    oracle: bool = True  # Whether a standalone critic sees the hidden cards.

    @property
    def copies(self) -> int:
        return self.replays if self.critic_mode == CRITIC_FREE else 1

    @property
    def cost(self) -> float:
        """Of a game, over that of one with no critic and one epoch."""
        own = (
            1
            + self.epochs * _EPOCH_COST[self.critic_mode]
            + _PREDICTION_COST * (self.critic_mode == STANDALONE)
        )
        return own / (1 + _EPOCH_COST[CRITIC_FREE])


# The genes that only some modes read.
MODES_OF: Final = {
    "replays": (CRITIC_FREE,),
    "trace": (SHARED, STANDALONE),
    "value_weight": (SHARED,),
    "oracle": (STANDALONE,),
}


class Span(NamedTuple):
    least: float
    most: float
    evolved: tuple[Any, ...]  # The values that evolution tries.


SPANS: Final = {
    "rate": Span(1e-7, 1, (1e-4, 3e-4, 1e-3, 3e-3)),
    "clip": Span(0.001, 10, (0.1, 0.2, 0.4)),
    "entropy": Span(0, 10, (0.0, 0.01, 0.03, 0.1)),
    "epochs": Span(1, 100, (1, 2, 3)),
    "update_games": Span(2, 65_536, (128, 256, 512, 1024)),
    "batch": Span(1, 2**20, (128, 256, 512, 1024)),
    "exploring": Span(0.001, 0.9, (0.05, 0.1, 0.2, 0.4)),
    "replays": Span(2, 256, (2, 4, 8)),
    "trace": Span(0, 1, (0.3, 0.7, 0.9, 1.0)),
    "value_weight": Span(0, 100, (0.1, 0.5, 2.0)),
    "oracle": Span(0, 1, (False, True)),
}
EVOLVED: Final = {"critic_mode": CRITIC_MODES} | {name: span.evolved for name, span in SPANS.items()}


def is_read(gene: str, mode: str) -> bool:
    return mode in MODES_OF.get(gene, CRITIC_MODES)


def spelt(genes: Genes) -> dict[str, Any]:
    """Those that are set, and that its mode reads."""
    return {
        name: value
        for name, value in genes._asdict().items()
        if value is not None and is_read(name, genes.critic_mode)
    }
