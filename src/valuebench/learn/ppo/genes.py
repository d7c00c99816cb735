"""PPO's hyperparameters. Manifests and results call them genes, since `evolve` varies them."""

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
        """The cost of a game, relative to one with no critic and one epoch."""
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


# The values that evolution tries.
EVOLVED: Final[dict[str, tuple[Any, ...]]] = {
    "critic_mode": CRITIC_MODES,
    "rate": (1e-4, 3e-4, 1e-3, 3e-3),
    "clip": (0.1, 0.2, 0.4),
    "entropy": (0.0, 0.01, 0.03, 0.1),
    "epochs": (1, 2, 3),
    "update_games": (128, 256, 512, 1024),
    "batch": (128, 256, 512, 1024),
    "exploring": (0.05, 0.1, 0.2, 0.4),
    "replays": (2, 4, 8),
    "trace": (0.3, 0.7, 0.9, 1.0),
    "value_weight": (0.1, 0.5, 2.0),
    "oracle": (False, True),
}

# The option that sets each gene. The genes keep their own names, which stored runs and results hold.
OPTION_NAMES: Final = {
    "critic_mode": "critic_mode",
    "rate": "learning_rate",
    "clip": "clip_coef",
    "entropy": "ent_coef",
    "epochs": "update_epochs",
    "update_games": "rollout_games",
    "batch": "minibatch_size",
    "exploring": "initial_exploration",
    "replays": "group_size",
    "trace": "gae_lambda",
    "value_weight": "vf_coef",
    "oracle": "oracle_critic",
}


def as_flag(gene: str, value: Any) -> str:
    """Return what a user types to give the gene that value."""
    name = OPTION_NAMES[gene].replace("_", "-")
    return f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name} {value}"


def is_read(gene: str, mode: str) -> bool:
    return mode in MODES_OF.get(gene, CRITIC_MODES)


def spelt(genes: Genes) -> dict[str, Any]:
    """Return the genes that are set, and that the critic mode reads."""
    return {
        name: value
        for name, value in genes._asdict().items()
        if value is not None and is_read(name, genes.critic_mode)
    }
