"""Opens the folders that release 0.1.0's training commands made, whose manifests have protocol 1."""

import json
from dataclasses import is_dataclass
from typing import Any, Final, TypeVar, get_args, get_origin, get_type_hints

from valuebench.api.config.training import NetworkOptions
from valuebench.errors import RunError
from valuebench.runs.folder import MANIFEST, RunFolder, settings_of

Result = TypeVar("Result")

# The options whose defaults have changed since. Unless they are given, the folder's own values stand.
_SIZES: Final = ("games", "rounds", "round_games", "test_games", "sims", "variety")
# The settings that a user chooses. The others described that release's learner.
_CHOSEN: Final = (
    *_SIZES,
    *("game", "game_version", "teacher", "play_fingerprint", "decks", "seed", "target", "episodes"),
    *("opponents", "yardsticks", "their_fingerprints", "exam_games", "clone_games", "weights", "old"),
    *("positions", "seeds", "population", "tail", "pinned", "against", "is_timed", "epochs"),
)


def released_settings(config: NetworkOptions) -> dict[str, Any] | None:
    """Return the settings of such a run in the command's folder, and take its sizes for the defaults."""
    if not (config.out_path and (config.out_path / MANIFEST).is_file()):
        return None
    try:
        stored = settings_of(config.out_path, config.command)
    except RunError:  # Opening the folder will say what it holds.
        return None
    if stored.pop("command") and stored.get("protocol") != 1:
        return None
    for name in _SIZES:
        if getattr(config, name, 0) is None:
            setattr(config, name, stored.get(name))
    return stored


def as_released(config: NetworkOptions, stored: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Return the stored settings, but with what the user has chosen now, so that another run is refused."""
    chosen: dict[str, Any] = {
        name: settings[name] for name in _CHOSEN if name in settings and (name in stored or settings[name])
    }
    if getattr(config, "start", None):
        chosen["start"] = settings["start"]
    if given := settings.get("given"):
        chosen["genes"] = stored["genes"] | given
    return stored | chosen


def _built(hint: Any, value: Any) -> Any:
    """Return a value of that type from its JSON."""
    if isinstance(value, list) and get_origin(hint) is tuple:
        return tuple(_built(get_args(hint)[0], each) for each in value)
    kind: Any = next((each for each in (hint, *get_args(hint)) if is_dataclass(each)), None)
    if value is None or kind is None:
        return value
    return kind(**{name: _built(each, value[name]) for name, each in get_type_hints(kind).items()})


def stored_result(kind: type[Result], folder: RunFolder) -> Result:
    """Return a finished run's result. Its work cannot be mixed with that of today's learner."""
    try:
        fields = json.loads((folder.path / "result.json").read_bytes())
    except FileNotFoundError:
        raise RunError(
            f"{folder.path} holds an unfinished run of release 0.1.0, whose learner cannot be compared with "
            "today's. Finish it with that release, or give another --out."
        ) from None
    result: Result = _built(
        kind, {"training_seconds": {}, **fields, "seconds": folder.seconds, "out": folder.path}
    )
    return result
