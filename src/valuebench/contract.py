"""All that a compiled game needs to import. docs/guides/your-game.md shows its use."""

from valuebench.engine.contract import BLIND, GAME_OVER, ORACLE, ORDER, RULED_OUT, Game, Option, Senses, State
from valuebench.engine.encoding import Encoding, Flag, OneOf, UpTo
from valuebench.engine.jit import compiled, wide
from valuebench.engine.layout import I8, I16, I32, I64, Array, Record
from valuebench.engine.random import below, derive, roll, shuffle

__all__ = [
    "BLIND",
    "GAME_OVER",
    "I8",
    "I16",
    "I32",
    "I64",
    "ORACLE",
    "ORDER",
    "RULED_OUT",
    "Array",
    "Encoding",
    "Flag",
    "Game",
    "OneOf",
    "Option",
    "Record",
    "Senses",
    "State",
    "UpTo",
    "below",
    "compiled",
    "derive",
    "roll",
    "shuffle",
    "wide",
]
