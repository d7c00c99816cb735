"""The towers that PPO starts from, and the network that it makes of them."""

from typing import Final

import numpy as np

from valuebench.engine.contract import BLIND, ORACLE, Game
from valuebench.engine.layout import Records
from valuebench.envs.simulator import CompiledSimulator
from valuebench.errors import ValuebenchError
from valuebench.learn.ppo.genes import SHARED, STANDALONE, Genes
from valuebench.learn.records import SUMMARIES
from valuebench.learn.tensors import new_tower
from valuebench.learn.watching import Watching
from valuebench.nets.layers import weight_sizes
from valuebench.nets.net import Design, Net, Tower
from valuebench.nets.reading import Options, reading_of
from valuebench.nets.shape import Shape
from valuebench.runs.folder import Shard

_SAMPLE_GAMES: Final = 64
_SHARPNESSES: Final = np.geomspace(2**-4, 2**12, 257)
_TIE: Final = 1e-4


def sharpness_for(exploring: float, policy: Tower, sample: Shard) -> float:
    """What its logits must be multiplied by. A clone's are smoothed, and a search's prior is sharp."""
    counts = sample["moves"]
    owners, firsts = np.arange(len(counts)).repeat(counts), counts.cumsum() - counts
    logits = policy.logits(sample["seen"], Options(sample["options"], owners))
    behind = logits - np.maximum.reduceat(logits, firsts)[owners]
    # Moves that it cannot tell apart count as one, since no factor would part them.
    favourites = np.add.reduceat(behind > -_TIE, firsts, dtype=np.int64)
    shares = [
        1 - (favourites / np.add.reduceat(np.exp(behind * each), firsts)).mean() for each in _SHARPNESSES
    ]
    return (
        float(_SHARPNESSES[np.abs(np.array(shares) - exploring).argmin()]) if (behind <= -_TIE).any() else 1.0
    )


def first_towers(
    simulator: CompiledSimulator, blanks: Records, start: Net, shape: Shape, genes: Genes, key: int
) -> tuple[Tower, Tower | None]:
    """The policy, with any head, and any standalone critic. What `start` lacks is new, and of that shape."""
    game, sight = simulator.engine.game, ORACLE if genes.oracle else BLIND
    sample = Watching(simulator, blanks, key, _SAMPLE_GAMES, _SAMPLE_GAMES, (sight,), 1.0, 1.0).play_shard(0)
    if not len(sample.get("seen", ())):
        raise ValuebenchError(f"{_SAMPLE_GAMES} games of {game.name} hold no choice to learn from.")
    returns = sample["returns"]
    unit = 0.0 if game.only_wins_count else (len(returns) and float(returns.std())) or 1.0
    policy = start.policy or new_tower(
        Design(shape, True), reading_of(game, False), key, sample["seen"], sample["options"]
    )
    sharpness = sharpness_for(genes.exploring, policy, sample) if start.policy else 1.0
    weights = {
        name: each * sharpness if name.startswith("logit.") else each for name, each in policy.weights.items()
    }
    if genes.critic_mode == SHARED:
        sizes = weight_sizes(policy.reading, policy.design.shape, False)
        weights |= {name: np.zeros(size, np.float32) for name, size in sizes if name not in weights}
    policy = Tower(policy.design._replace(unit=unit), policy.reading, weights)
    if genes.critic_mode != STANDALONE:
        return policy, None
    if start.critic and start.critic.design.sight == sight:
        return policy, start.critic
    design, shown = Design(policy.design.shape, False, sight, unit=unit), sample[SUMMARIES[sight]]
    return policy, new_tower(
        design, reading_of(game, False), key + 1, shown if len(shown) else sample["seen"], None
    )


def as_net(game: Game, policy: Tower, critic: Tower | None) -> Net:
    """A policy's head, with a copy of its trunk, makes a blind critic."""

    def part(design: Design) -> Tower:
        reading = reading_of(game, design.hints)
        return Tower(
            design,
            reading,
            {name: policy.weights[name] for name, _ in weight_sizes(reading, design.shape, design.is_policy)},
        )

    if "value.out.weight" in policy.weights:
        critic = part(policy.design._replace(is_policy=False, hints=False))
    return Net(game.name, part(policy.design._replace(unit=0.0)), critic)
