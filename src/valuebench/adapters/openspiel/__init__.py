"""Any OpenSpiel game, with any of its policies or bots."""

from valuebench.adapters.openspiel.experts import expert_for, solve
from valuebench.adapters.openspiel.game import SpielGame
from valuebench.adapters.openspiel.policies import adopt
from valuebench.adapters.openspiel.simulator import SpielSimulator

__all__ = ["SpielGame", "SpielSimulator", "adopt", "expert_for", "solve"]
