"""The options of the commands that run PPO."""

from dataclasses import dataclass
from typing import Annotated, Any

from valuebench.api.config.base import Config, Option
from valuebench.api.config.shared import MAX_GAMES, ClusterOptions
from valuebench.api.config.training import MAX_ROUNDS, NetworkOptions, Start, VarietyOptions
from valuebench.api.options import one_of
from valuebench.errors import ValuebenchError
from valuebench.learn import presets
from valuebench.learn.ppo.genes import CRITIC_MODES, OPTION_NAMES, STANDALONE, Genes, as_flag, is_read

_SEEDS = (2, 1000)
_MODES = "none, reward_predictor (a head on the policy) or standalone (a network of its own)"
_USUAL = {OPTION_NAMES[gene]: value for gene, value in Genes()._asdict().items()}


@dataclass(kw_only=True)
class Hyperparameters(Config):
    """PPO's hyperparameters. Each is None unless it is given, since `evolve` searches those that are not."""

    learning_rate: Annotated[
        float | None,
        Option(
            "Fixes the policy's learning rate.",
            (1e-7, 1),
            default="to start at 0.0001 and adapt it, to keep each update's KL divergence near 0.01",
        ),
    ] = None
    clip_coef: Annotated[
        float | None, Option("Clips the ratio of new to old probabilities to within this of 1.", (0.001, 10))
    ] = None
    ent_coef: Annotated[
        float | None, Option("Sets the weight of the entropy bonus in the loss.", (0, 10))
    ] = None
    update_epochs: Annotated[
        int | None, Option("Sets how many passes an update makes over its games.", (1, 100))
    ] = None
    rollout_games: Annotated[
        int | None, Option("Sets how many games are played for each update.", (2, 65_536))
    ] = None
    minibatch_size: Annotated[
        int | None, Option("Sets how many decisions a gradient step takes.", (1, 2**20))
    ] = None
    initial_exploration: Annotated[
        float | None,
        Option(
            "Scales the first policy's logits until this share of its moves is not its favourite.",
            (0.001, 0.9),
        ),
    ] = None
    group_size: Annotated[
        int | None,
        Option(
            "Sets how many games share a deal and serve as each other's baseline, without a critic.", (2, 256)
        ),
    ] = None
    gae_lambda: Annotated[
        float | None, Option("Sets the λ of generalized advantage estimation, with either critic.", (0, 1))
    ] = None
    vf_coef: Annotated[
        float | None, Option("Sets the weight of a reward predictor's value loss.", (0, 100))
    ] = None
    oracle_critic: Annotated[
        bool | None,
        Option(
            "Lets a standalone critic see the hidden cards.",
            default="to do so",
            flag="--oracle-critic/--no-oracle-critic",
        ),
    ] = None

    @classmethod
    def default_in_words(cls, name: str) -> str | None:
        return super().default_in_words(name) or (str(_USUAL[name]) if name in _USUAL else None)

    def genes(self, critic_mode: str | None) -> dict[str, Any]:
        """Return the hyperparameters that were given, under the names by which manifests store them."""
        if self.oracle_critic not in (None, True, False):
            raise ValuebenchError(f"oracle_critic must be True or False, not {self.oracle_critic!r}.")
        declared = Hyperparameters.declared()
        given = {
            gene: declared[name].value_type(getattr(self, name))
            for gene, name in OPTION_NAMES.items()
            if name in declared and getattr(self, name) is not None
        }
        if critic_mode is None:
            return given
        one_of("critic-mode", mode := str(critic_mode).strip().lower().replace("-", "_"), CRITIC_MODES)
        if idle := [as_flag(gene, value) for gene, value in given.items() if not is_read(gene, mode)]:
            raise ValuebenchError(f"{idle[0]} does nothing with --critic-mode {mode}. Leave it out.")
        return given | {"critic_mode": mode}


@dataclass(kw_only=True)
class PpoOptions(Hyperparameters, NetworkOptions):
    start: Start = None
    clone_games: Annotated[
        int | None,
        Option(
            "Sets how many games of rules are cloned first. 0 starts from random weights.", (0, MAX_GAMES)
        ),
    ] = None
    opponents: Annotated[
        Any,
        Option(
            "Chooses an agent to train against. Several take turns.",
            default="self",
            flag="--opponent",
            metavar="AGENT",
            repeated=True,
        ),
    ] = ()
    eval_opponents: Annotated[
        Any,
        Option(
            "Chooses an agent to be evaluated against. Several share the games.",
            default="rules if the game has it, and otherwise random",
            flag="--eval-opponent",
            metavar="AGENT",
            repeated=True,
        ),
    ] = ()
    rounds: Annotated[
        int | None, Option("Sets how many rounds a run has. Each ends with an evaluation.", (1, MAX_ROUNDS))
    ] = None
    round_games: Annotated[
        int | None, Option("Sets how many games each round trains on.", (16, MAX_GAMES))
    ] = None
    test_games: Annotated[
        int | None, Option("Sets how many games each evaluation plays.", (32, MAX_GAMES))
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start is not None and self.clone_games is not None:
            raise ValuebenchError("Give --start or --clone-games, not both.")


@dataclass(kw_only=True)
class PpoConfig(PpoOptions, VarietyOptions):
    """Train a policy by PPO, with a choice of critic."""

    command = "ppo"
    sizes = presets.PPO

    critic_mode: Annotated[
        str | None, Option(f"Chooses the critic: {_MODES}.", default=STANDALONE, metavar="MODE")
    ] = None


@dataclass(kw_only=True)
class CompareCriticsConfig(PpoOptions, ClusterOptions):
    """Compare PPO's kinds of critic at equal cost, beside the ceiling."""

    command = "compare-critics"
    sizes = presets.COMPARISON

    seeds: Annotated[int | None, Option("Sets how many runs each kind of critic gets.", _SEEDS)] = None


@dataclass(kw_only=True)
class EvolveConfig(PpoOptions, VarietyOptions, ClusterOptions):
    """Search genetically for PPO's best critic and hyperparameters.

    A hyperparameter that you give is fixed, and the others are searched. The winner is compared with their
    defaults.
    """

    command = "evolve"
    sizes = presets.EVOLUTION

    population: Annotated[int | None, Option("Sets how many runs each generation has.", (2, 1000))] = None
    generations: Annotated[
        int | None,
        Option(
            "Sets how many generations are bred. A higher number extends a finished search.", (1, MAX_ROUNDS)
        ),
    ] = None
    tail: Annotated[
        int | None,
        Option("Takes a run's fitness to be the worst of this many last evaluations.", (1, MAX_ROUNDS)),
    ] = None
    seeds: Annotated[int | None, Option("Sets on how many fresh seeds the winner is scored.", _SEEDS)] = None
    critic_mode: Annotated[
        str | None, Option(f"Fixes the critic as {_MODES}.", default="to search all three", metavar="MODE")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (size := self.size).tail > size.rounds:
            raise ValuebenchError(
                f"A --tail of {size.tail} evaluations takes as many --rounds, not {size.rounds}."
            )
