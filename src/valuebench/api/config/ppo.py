"""The options of the commands that run PPO."""

from dataclasses import dataclass
from typing import Annotated, Any

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import MAX_GAMES, ClusterOptions
from valuebench.api.config.training import MAX_ROUNDS, NetworkOptions, Start, VarietyOptions
from valuebench.api.options import one_of
from valuebench.errors import ValuebenchError
from valuebench.training import presets
from valuebench.training.hyperparameters import CRITIC_MODES, TUNING, PPOConfig, as_flag, is_read

_SEEDS = (2, 1000)
_USUAL = {name: value for name, value in PPOConfig()._asdict().items() if value is not None}
_MOST_MINUTES = 1_000_000
_WIDTHS = (32, 1024)


@dataclass(kw_only=True)
class Hyperparameters(Config):
    """PPO's hyperparameters. Each is None unless it is given, since `evolve` searches those that are not."""

    learning_rate: Annotated[float | None, Option(limits=(1e-7, 1))] = None
    """Sets the first learning rate. It falls linearly, to 0 at the end of the run."""
    clip_coef: Annotated[float | None, Option(limits=(0.001, 10))] = None
    """Clips the ratio of new to old probabilities to within this of 1."""
    ent_coef: Annotated[float | None, Option(limits=(0, 10))] = None
    """Sets the first weight of the entropy bonus in the loss. It falls linearly, to a quarter."""
    update_epochs: Annotated[int | None, Option(limits=(1, 100))] = None
    """Sets how many passes an update makes over its games."""
    rollout_games: Annotated[int | None, Option(limits=(2, 65_536))] = None
    """Sets how many games are played for each of the first 500 updates. Later ones get more."""
    minibatch_size: Annotated[int | None, Option(limits=(1, 2**20))] = None
    """Sets how many decisions a gradient step takes at first. It grows as --rollout-games does."""
    train_share: Annotated[float | None, Option(limits=(0.01, 1))] = None
    """Sets the share of the decisions that an epoch trains on. Larger gradients are drawn more often."""
    initial_exploration: Annotated[float | None, Option(limits=(0.001, 0.9))] = None
    """Scales the first policy's logits until this share of its moves is not its favourite. The default is
    0.2 after cloning, and else to leave them as they are."""
    group_size: Annotated[int | None, Option(limits=(2, 256))] = None
    """Sets how many games share a deal and serve as each other's baseline, without a critic."""
    gae_lambda: Annotated[float | None, Option(limits=(0, 1))] = None
    """Sets the λ of generalized advantage estimation, with either critic."""
    vf_coef: Annotated[float | None, Option(limits=(0, 100))] = None
    """Sets the weight of a reward predictor's value loss."""
    oracle_critic: Annotated[bool | None, Option(flag="--oracle-critic/--no-oracle-critic")] = None
    """Lets a standalone critic see the hidden cards."""

    @classmethod
    def default_in_words(cls, name: str) -> str | None:
        if name in _USUAL and name in Hyperparameters.declared():
            return str(_USUAL[name]).lower()
        return super().default_in_words(name)

    def hyperparameters(self, critic_mode: str | None) -> dict[str, Any]:
        """Return the hyperparameters that were given."""
        if self.oracle_critic not in (None, True, False):
            raise ValuebenchError(f"oracle_critic must be True or False, not {self.oracle_critic!r}.")
        declared = Hyperparameters.declared()
        given = {
            name: each.value_type(getattr(self, name))
            for name, each in declared.items()
            if getattr(self, name) is not None
        }
        if critic_mode is None:
            return given
        one_of("critic-mode", mode := str(critic_mode).strip().lower().replace("-", "_"), CRITIC_MODES)
        if idle := [as_flag(name, value) for name, value in given.items() if not is_read(name, mode)]:
            raise ValuebenchError(f"{idle[0]} does nothing with --critic-mode {mode}. Leave it out.")
        return given | {"critic_mode": mode}


@dataclass(kw_only=True)
class PpoOptions(Hyperparameters, NetworkOptions):
    start: Start = None
    clone_games: Annotated[int | None, Option(limits=(0, MAX_GAMES))] = None
    """Starts from a clone of this many games of rules, or with 0 from random weights. Without
    this or --start, ppo starts from the weights that we ship, if the game has any."""
    opponents: Annotated[Any, Option(flag="--opponent", metavar="AGENT", repeated=True)] = ()
    """Chooses an agent to train against. Several take turns. The default is self."""
    eval_opponents: Annotated[Any, Option(flag="--eval-opponent", metavar="AGENT", repeated=True)] = ()
    """Chooses an agent to be evaluated against. Several share the games. The default is rules if the game has
    it, and otherwise random."""
    rounds: Annotated[int | None, Option(limits=(1, MAX_ROUNDS))] = None
    """Sets how many rounds a run has. Each ends with an evaluation."""
    round_games: Annotated[int | None, Option(limits=(16, MAX_GAMES))] = None
    """Sets how many games each round trains on."""
    test_games: Annotated[int | None, Option(limits=(32, MAX_GAMES))] = None
    """Sets how many games each evaluation plays."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start is not None and self.clone_games is not None:
            raise ValuebenchError("Give --start or --clone-games, not both.")


@dataclass(kw_only=True)
class PpoConfig(PpoOptions, VarietyOptions, ClusterOptions):
    """Train a policy by PPO, with a choice of critic."""

    command = "ppo"
    sizes = presets.PPO

    critic_mode: Annotated[str | None, Option(default=_USUAL["critic_mode"], metavar="MODE")] = None
    """Chooses the critic: none, reward_predictor (a head on the policy) or standalone (a network of its
    own)."""
    minutes: Annotated[float | None, Option(limits=(0.001, _MOST_MINUTES))] = None
    """Trains for this long, in place of a number of games. Evaluations take a few seconds more."""
    against: Annotated[Any, Option(metavar="DECK", repeated=True)] = ()
    """Trains the decks of --deck against these, which may be a folder, and not against each other."""
    width: Annotated[int | None, Option(limits=_WIDTHS, default="the starting network's")] = None
    """Widens the network's tokens and moves to this multiple of 32, and keeps what it has learnt."""
    trunk: Annotated[int | None, Option(limits=_WIDTHS, default="the starting network's")] = None
    """Widens the layers of the network's trunk likewise."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.minutes is not None and self.round_games is not None:
            raise ValuebenchError("Give --minutes or --round-games, not both.")
        if any(size % _WIDTHS[0] for size in self.widths.values()):
            raise ValuebenchError(f"--width and --trunk must be multiples of {_WIDTHS[0]}.")

    @classmethod
    def default_in_words(cls, name: str) -> str | None:
        usual = super().default_in_words(name)
        if name in _USUAL and getattr(TUNING, name) != _USUAL[name]:
            return f"{usual}, or {getattr(TUNING, name)} from weights that PPO has trained, such as ours"
        return usual

    @property
    def widths(self) -> dict[str, int]:
        """The widths that were given."""
        return {name: size for name in ("width", "trunk") if (size := getattr(self, name))}


@dataclass(kw_only=True)
class CompareCriticsConfig(PpoOptions, ClusterOptions):
    """Compare PPO's kinds of critic at equal cost, beside the ceiling."""

    command = "compare-critics"
    sizes = presets.COMPARISON

    seeds: Annotated[int | None, Option(limits=_SEEDS)] = None
    """Sets how many runs each kind of critic gets."""


@dataclass(kw_only=True)
class EvolveConfig(PpoOptions, VarietyOptions, ClusterOptions):
    """Search genetically for PPO's best critic and hyperparameters.

    A hyperparameter that you give is fixed, and the others are searched. The winner is compared with their
    defaults.
    """

    command = "evolve"
    sizes = presets.EVOLUTION

    population: Annotated[int | None, Option(limits=(2, 1000))] = None
    """Sets how many runs each generation has."""
    generations: Annotated[int | None, Option(limits=(1, MAX_ROUNDS))] = None
    """Sets how many generations are bred. A higher number extends a finished search."""
    tail: Annotated[int | None, Option(limits=(1, MAX_ROUNDS))] = None
    """Takes a run's fitness to be the worst of this many last evaluations."""
    seeds: Annotated[int | None, Option(limits=_SEEDS)] = None
    """Sets on how many fresh seeds the winner is scored."""
    critic_mode: Annotated[str | None, Option(metavar="MODE")] = None
    """Fixes the critic as none, reward_predictor (a head on the policy) or standalone (a network of its own).
    The default is to search all three."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (size := self.size).tail > size.rounds:
            raise ValuebenchError(
                f"A --tail of {size.tail} evaluations takes as many --rounds, not {size.rounds}."
            )
