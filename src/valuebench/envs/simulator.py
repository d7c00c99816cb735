"""A policy together with the game that it was loaded for."""

from collections.abc import Callable
from typing import Any

from valuebench.engine.compiler import Engine
from valuebench.engine.traits import Traits
from valuebench.envs.compiled.env import CompiledEnv
from valuebench.envs.interface import Env, Policy
from valuebench.provenance.inputs import Source


class Simulator:
    """What a measurement or a match is given. It travels to a worker as the recipe that loads it again."""

    recipe: Callable[[], "Simulator"]
    source: Source  # What it takes from the user's code.

    def __init__(self, env: Env, policy: Policy) -> None:
        self.env, self.policy = env, policy
        self.exact_posterior = env.prepare_posterior(policy)  # Whether resampling draws from the true one.

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe, ()

    @property
    def traits(self) -> Traits:
        return self.env.traits

    @property
    def policy_name(self) -> str:
        return self.policy.name

    @property
    def holds_the_gil(self) -> bool:
        return self.env.holds_the_gil or self.policy.holds_the_gil

    @property
    def decisions_per_second(self) -> int:
        return self.env.rate_under(self.policy)

    def vet(self, *, thorough: bool) -> int:
        """Raise for a fault that only this kind of game or policy can have. Return the items checked."""
        return self.env.vet(self.policy, thorough=thorough)


class CompiledSimulator(Simulator):
    """One for a compiled game, as training and Kaggle need it."""

    env: CompiledEnv

    def __init__(self, engine: Engine, policy: Policy) -> None:
        super().__init__(CompiledEnv(engine), policy)
        self.engine = engine
