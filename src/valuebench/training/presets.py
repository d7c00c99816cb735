"""The sizes of each experiment: `quick` for two CPU cores, and `paper` for a GPU."""

from typing import Final, NamedTuple

from valuebench.nets.shape import Shape, SparseShape


class OptimizerConfig(NamedTuple):
    epochs: int = 1
    learning_rate: float = 3e-3
    minibatch_size: int = 512
    weight_decay: float = 0.05
    table_boost: float = 1.0  # The embeddings' learning rate is so many times the others'.


class Training(NamedTuple):
    games: int  # Of the teacher.
    rounds: int
    round_games: int
    sims: int
    test_games: int  # At most, against the champion.
    shape: SparseShape
    optimizer: OptimizerConfig


TRAINING: Final = {
    "quick": Training(20_000, 3, 1000, 12, 2000, SparseShape(), OptimizerConfig(2, 2e-3, 1024, 0.01, 4)),
    "paper": Training(
        855_000, 100, 50_000, 48, 20_000, SparseShape(128, 256, 3), OptimizerConfig(2, 1e-3, 4096, 0.01, 4)
    ),
}


class Examined(NamedTuple):
    games: int  # To train on.
    exam_games: int  # Of the ceiling.
    shape: Shape
    optimizer: OptimizerConfig


CROSS_VALIDATION: Final = {
    "quick": Examined(200_000, 4000, Shape(48, 64, 1, 2), OptimizerConfig(1)),
    "paper": Examined(20_000_000, 20_000, Shape(320, 128, 1, 8), OptimizerConfig(1, 5e-4, 2048)),
}
ABLATION: Final = {
    "quick": Examined(48_000, 1500, Shape(48, 96), OptimizerConfig(3, minibatch_size=256)),
    "paper": Examined(855_000, 20_000, Shape(128, 256, 2), OptimizerConfig(3, 2e-3, 2048)),
}


class Climb(NamedTuple):
    games: int  # Of a rung.
    clone_games: int
    sims: int = 48


SEARCH_LADDER: Final = {"quick": Climb(400, 30_000), "paper": Climb(4000, 855_000)}


class Searched(NamedTuple):
    positions: int
    sims: int


REANALYSIS: Final = {"quick": Searched(2000, 16), "paper": Searched(100_000, 48)}


class Reinforcing(NamedTuple):
    clone_games: int
    rounds: int
    round_games: int
    test_games: int  # Of each evaluation.
    seeds: int = 1


PPO: Final = {
    "quick": Reinforcing(20_000, 4, 16_384, 2000),
    "paper": Reinforcing(855_000, 100, 200_000, 20_000),
}
COMPARISON: Final = {
    "quick": Reinforcing(1000, 1, 32_768, 8000, 4),
    "paper": Reinforcing(855_000, 10, 200_000, 20_000, 8),
}


class Evolving(NamedTuple):
    clone_games: int
    rounds: int
    round_games: int
    test_games: int
    seeds: int  # Fresh ones, for the winner.
    population: int
    generations: int
    tail: int


EVOLUTION: Final = {
    "quick": Evolving(1000, 4, 8192, 4000, 3, 8, 3, 2),
    "paper": Evolving(855_000, 10, 50_000, 20_000, 8, 32, 12, 4),
}
