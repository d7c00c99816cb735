"""What a file of weights holds: a policy, a critic, or both."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final

import numpy as np

from valuebench.engine.contract import BLIND, Game
from valuebench.errors import WeightsError
from valuebench.nets.dense.network import DenseNetwork
from valuebench.nets.sparse import Arrays, SparseNetwork

FORMAT: Final = 2  # Format 1 has only dense networks.
_POLICY, _CRITIC = "policy", "critic"

Network = SparseNetwork | DenseNetwork


@dataclass(frozen=True)
class Net:
    game: str
    policy: Network | None = None
    critic: Network | None = None  # It may be the policy itself, whose value head then serves.
    recipe: Mapping[str, Any] = field(default_factory=dict)  # How it was trained.

    @property
    def networks(self) -> dict[str, Network]:
        """Its distinct networks, by role."""
        found = {_POLICY: self.policy, _CRITIC: None if self.critic is self.policy else self.critic}
        return {role: network for role, network in found.items() if network}

    def serialize(self) -> tuple[str, Arrays]:
        """Return its description as JSON, and its arrays in half precision."""
        about: dict[str, Any] = {_CRITIC: _POLICY} if self.critic else {}
        arrays: dict[str, Any] = {}
        for role, network in self.networks.items():
            about[role], own = network.serialize()
            arrays |= {f"{role}.{name}": each for name, each in own.items()}
        return json.dumps({"format": FORMAT, "game": self.game, **about, "recipe": self.recipe}), arrays

    @property
    def digest(self) -> str:
        arrays = self.serialize()[1]
        return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()[:16]


def under(prefix: str, arrays: Arrays) -> Arrays:
    """Return the arrays whose names have that prefix, without it."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _network(game: Game, role: str, about: dict[str, Any], arrays: Arrays) -> Network:
    network: Network
    if about.get("kind") == "sparse":
        network = SparseNetwork.deserialize(game, about, arrays)
    else:
        network = DenseNetwork.deserialize(game, about, arrays, role == _POLICY)
    if role == _POLICY and network.sight != BLIND:
        raise WeightsError("hold a policy that sees hidden cards")
    if not all(np.isfinite(each).all() for each in (*network.weights.values(), np.array(network.unit))):
        raise WeightsError("hold a NaN or an infinite number")
    return network


def deserialize(game: Game, name: str, description: str, arrays: Arrays) -> Net:
    """Undo `Net.serialize`. `name` is for errors."""
    try:
        about = json.loads(description)
        if about["format"] > FORMAT:
            raise WeightsError("were written by a newer valuebench. Upgrade")
        if about["game"] != game.name:
            raise WeightsError(f"are for {about['game']}, not {game.name}")
        found: dict[str, Network] = {}
        for role in filter(about.__contains__, (_POLICY, _CRITIC)):
            is_shared = about[role] == _POLICY
            found[role] = (
                found[_POLICY] if is_shared else _network(game, role, about[role], under(f"{role}.", arrays))
            )
        return Net(game.name, found.get(_POLICY), found.get(_CRITIC), dict(about["recipe"]))
    except WeightsError as error:
        raise WeightsError(f"The weights {name} {error}.") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise WeightsError(f"The weights {name} are damaged, or not from `valuebench train`.") from None
