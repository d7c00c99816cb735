"""Any OpenSpiel game, with any of its policies or bots."""

from valuebench.envs.openspiel.env import SpielEnv
from valuebench.envs.openspiel.experts import solve
from valuebench.envs.openspiel.policies import adopt

__all__ = ["SpielEnv", "adopt", "solve"]
