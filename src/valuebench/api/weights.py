"""Loads weights by name: `alphamon`, a safetensors file, or the folder of a `train` run."""

from pathlib import Path
from typing import Any

from valuebench.engine.contract import ORDER, Game
from valuebench.errors import WeightsError
from valuebench.nets.net import Net, Network
from valuebench.nets.stored import BEST_FILE, SUFFIX, load_net
from valuebench.search.config import SHIPPED


def names_weights(given: Any) -> bool:
    if not isinstance(given, str | Path):
        return False
    text = str(given).lower()
    return text == SHIPPED or text.endswith(SUFFIX) or (Path(given).expanduser() / BEST_FILE).is_file()


def load_weights(game: Game, given: str | Path | None) -> Net:
    """Load a network. None and `alphamon` stand for the weights that we ship."""
    if given is not None and not (isinstance(given, str) and given.lower() == SHIPPED):
        path = Path(given).expanduser()
        return load_net(game, path / BEST_FILE if path.is_dir() else path)
    if given and Path(given, BEST_FILE).exists():
        raise WeightsError(
            f"{given} names both the weights that we ship and a run here. Write ./{given} for the run, "
            "or rename it."
        )
    if game.weights is None:
        raise WeightsError(f"We ship no weights for {game.name}. `valuebench train` makes some.")
    return load_net(game, game.weights)


def load_critic(game: Game, given: str | Path | None) -> Network:
    """Load a critic to which the ceiling applies, which is one that does not see the order of the cards."""
    critic = load_weights(game, given).critic
    if critic is None:
        raise WeightsError(f"The weights {given} have no critic.")
    if critic.sight == ORDER:
        raise WeightsError(
            f"The critic {given} sees the order of the cards, so the ceiling does not bind it."
        )
    return critic


def weights_name(given: str | Path | None) -> str:
    """Return a name for results. It keeps the folder's name, since all runs name their files alike."""
    path = Path(given or SHIPPED)
    return f"{path.parent.name}/{path.stem}".lstrip("/") if path.suffix.lower() == SUFFIX else path.name
