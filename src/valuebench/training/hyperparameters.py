"""PPO's hyperparameters. Manifests and results call them genes, since `evolve` varies them."""

from typing import Any, Final, NamedTuple

CRITIC_FREE, SHARED, STANDALONE = CRITIC_MODES = ("none", "reward_predictor", "standalone")

# What a decision costs on a CPU, where playing it costs 1. These estimates are fixed, so seeds carry over.
_TRAINING_COST: Final = 2.0
_STANDALONE_COST: Final = 0.85  # A second network's, as a share of the first's.


class PPOConfig(NamedTuple):
    """`api/config/ppo.py` says what each field is."""

    critic_mode: str = SHARED
    learning_rate: float = 0.002
    clip_coef: float = 0.2
    ent_coef: float = 0.06
    update_epochs: int = 1
    rollout_games: int = 64
    minibatch_size: int = 2048
    train_share: float = 0.4
    initial_exploration: float | None = None
    group_size: int = 4
    gae_lambda: float = 0.9
    vf_coef: float = 1.0
    oracle_critic: bool = True

    @property
    def games_per_deal(self) -> int:
        return self.group_size if self.critic_mode == CRITIC_FREE else 1

    @property
    def cost(self) -> float:
        """The cost of a game, relative to one with no critic and the default amount of training."""

        def with_one_network(config: PPOConfig) -> float:
            return 1 + _TRAINING_COST * config.update_epochs * config.train_share

        second = _STANDALONE_COST * (self.critic_mode == STANDALONE)
        return (1 + second) * with_one_network(self) / with_one_network(PPOConfig())

    def genes(self) -> dict[str, Any]:
        """Return the fields that are set and that the critic mode reads, under their stored names."""
        values = self._asdict().items()
        return as_genes(
            {name: each for name, each in values if each is not None and is_read(name, self.critic_mode)}
        )


# Weights that PPO has already trained lose more to large steps and to a flatter policy than they gain.
TUNING: Final = PPOConfig(learning_rate=0.001, ent_coef=0.03, vf_coef=3.0)

# The fields that only some modes read.
_MODES_OF: Final = {
    "group_size": (CRITIC_FREE,),
    "gae_lambda": (SHARED, STANDALONE),
    "vf_coef": (SHARED,),
    "oracle_critic": (STANDALONE,),
}

# The values that evolution tries.
EVOLVED: Final[dict[str, tuple[Any, ...]]] = {
    "critic_mode": CRITIC_MODES,
    "learning_rate": (5e-4, 1e-3, 2e-3, 4e-3),
    "clip_coef": (0.1, 0.2, 0.4),
    "ent_coef": (0.0, 0.02, 0.06, 0.2),
    "update_epochs": (1, 2),
    "rollout_games": (64, 128, 256, 512),
    "minibatch_size": (512, 1024, 2048, 4096),
    "initial_exploration": (0.05, 0.1, 0.2, 0.4),
    "group_size": (2, 4, 8),
    "gae_lambda": (0.3, 0.7, 0.9, 1.0),
    "vf_coef": (0.25, 1.0, 4.0),
    "oracle_critic": (False, True),
}

# The names under which manifests and JSON results store the fields.
GENE_NAMES: Final = {
    "critic_mode": "critic_mode",
    "learning_rate": "rate",
    "clip_coef": "clip",
    "ent_coef": "entropy",
    "update_epochs": "epochs",
    "rollout_games": "update_games",
    "minibatch_size": "batch",
    "train_share": "train_share",
    "initial_exploration": "exploring",
    "group_size": "replays",
    "gae_lambda": "trace",
    "vf_coef": "value_weight",
    "oracle_critic": "oracle",
}


def as_genes(fields: dict[str, Any]) -> dict[str, Any]:
    return {GENE_NAMES[name]: value for name, value in fields.items()}


def from_genes(genes: dict[str, Any]) -> dict[str, Any]:
    return {name: genes[gene] for name, gene in GENE_NAMES.items() if gene in genes}


def as_flag(name: str, value: Any) -> str:
    """Return what a user types to give the field that value."""
    flag = name.replace("_", "-")
    return f"--{'' if value else 'no-'}{flag}" if isinstance(value, bool) else f"--{flag} {value}"


def is_read(name: str, critic_mode: str) -> bool:
    return critic_mode in _MODES_OF.get(name, CRITIC_MODES)
