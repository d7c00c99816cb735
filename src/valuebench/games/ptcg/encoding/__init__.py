"""The sparse features that our networks read of a position and its moves."""

from valuebench.engine.encoding import Encoding
from valuebench.games.ptcg.encoding.moves import allows, encode
from valuebench.games.ptcg.encoding.records import Move, Position

ENCODING = Encoding(
    position=Position, move=Move, encode=encode, allows=allows, unordered=("bench", "their_bench")
)
