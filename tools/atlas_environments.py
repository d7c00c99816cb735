"""Trains small policies, and measures the environments of docs/reference/atlas.md. It prints their rows.

    python tools/atlas_environments.py OUT

It needs the extras sb3, pettingzoo and pgx, and box2d, mujoco, imageio and minigrid. OUT keeps the models
and the runs, so a second call goes on where the first stopped.
"""

import sys
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import valuebench
from valuebench.files import slug
from valuebench.report import figures
from valuebench.stats.estimate import Estimate

_PPO = {"learning_rate": 1e-3, "n_steps": 128, "batch_size": 256, "seed": 0, "device": "cpu"}


class Entry(NamedTuple):
    game: str
    games: int
    timesteps: int = 0  # Of PPO's training. With none, the policy is random.
    discount: float = 1.0


ENTRIES = (
    Entry("CartPole-v1", 500, 10_000, 0.99),
    Entry("Blackjack-v1", 2000, 20_000),
    Entry("Pendulum-v1", 200, 60_000, 0.9),
    Entry("Hopper-v5", 100, discount=0.99),
    Entry("LunarLanderContinuous-v3", 60, discount=0.99),
    Entry("MiniGrid-Empty-Random-5x5-v0", 60),
    Entry("pettingzoo:leduc_holdem_v4", 100),
    Entry("pettingzoo:texas_holdem_v4", 100),
    Entry("pettingzoo:texas_holdem_no_limit_v6", 100),
    Entry("pgx:sparrow_mahjong", 200),
)


def _make(game: str) -> Any:
    """Blackjack's observation is a tuple, which Stable-Baselines3 does not take."""
    return gymnasium.wrappers.FlattenObservation(gymnasium.make(game))


def _trained(entry: Entry, file: Path) -> PPO:
    if not file.exists():
        env = make_vec_env(partial(_make, entry.game), 8, seed=0)
        PPO("MlpPolicy", env, gamma=entry.discount, **_PPO).learn(entry.timesteps).save(file)
    return PPO.load(file, device="cpu")


def _span(share: Estimate | None) -> str:
    if share is None:
        return "n/a"
    low, high = (f"{100 * min(max(end, 0), 1):.1f}" for end in (share.low, share.high))
    return low if low == high else f"{low} to {high}"


def main(out: str, *chosen: str) -> None:
    torch.set_num_threads(1)
    for entry in (each for each in ENTRIES if each.game in chosen or not chosen):
        folder = Path(out, slug(entry.game))
        folder.mkdir(parents=True, exist_ok=True)
        model = _trained(entry, folder / "model.zip") if entry.timesteps else None
        result = valuebench.ceiling(
            partial(_make, entry.game) if entry.game == "Blackjack-v1" else entry.game,
            policy=model or "random",
            discount=entry.discount,
            games=entry.games,
            replays=4,
            out=folder / "run",
            progress=False,
        )
        shares = map(_span, (result.ceiling, result.chance_share, result.oracle_gain))
        policy = f"PPO, {entry.timesteps:,} steps" if model else "`random`"
        cells = f"`{entry.game}`", policy, f"{entry.discount:g}", f"{result.games:,}", *shares
        print("|", " | ".join([*cells, figures.regime(result)]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
