"""Gives back one game of a `match` or `gauntlet` run. It loads no agent, and runs no user's code."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final

import numpy as np

from valuebench.api.contestants import OPENED_GAMES
from valuebench.api.decks import blanks_by_lane
from valuebench.api.names import load_engine, load_game
from valuebench.arena.fixtures import Fixture, read_fixtures
from valuebench.arena.match import keys_of, numbers_in
from valuebench.arena.transcripts import Transcript, transcribe
from valuebench.engine.layout import Records, copy, join
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.env import policies_of
from valuebench.envs.compiled.games import CompiledGames
from valuebench.errors import DeckError, PlayError, RunError
from valuebench.runs.folder import RunFolder, Shard, settings_of
from valuebench.runs.progress import Progress

_DAMAGE: Final = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    OSError,
    RecursionError,
)
_ROW: Final = np.zeros(1, np.int64)


@dataclass(frozen=True)
class StoredGame:
    """One game of a run. On our engine it has `states` and `actions`, and on the official one `episode`."""

    game: str
    number: int
    players: tuple[str, ...]  # By seat, as are the decks' names.
    decks: tuple[str, ...]
    seat: int  # The first agent's.
    result: float  # The first agent's return.
    capped: bool
    forfeit: tuple[int, str] | None  # The seat and the cause.
    states: Records | None  # The state in which each action was taken, and then the last.
    actions: Ints
    episode: dict[str, Any] | None


def stored_game(run: str | Path, number: int, progress: Progress | None = None) -> StoredGame:
    """Return the game of that number, from 0. A game on our engine is played over, and must end as it did."""
    folder = Path(run)
    settings = _settings(folder)
    if settings.get("game") not in OPENED_GAMES:
        raise RunError(
            f"{folder} holds games of {settings.get('game')}. Only {' and '.join(OPENED_GAMES)} open."
        )
    if settings.get("game_version") != load_game(settings["game"]).version:
        raise RunError(
            f"{folder} was played under other rules than {settings['game']} has now. Play it again."
        )
    try:
        fixture, local, shard = _find(folder, number)
        return _open(settings["game"], number, fixture, local, shard, progress or Progress(shown=False))
    except (*_DAMAGE, DeckError, PlayError) as error:
        raise RunError(
            f"Game {number} of {folder} cannot be opened, since it is damaged: {error!s:.200}"
        ) from None


def _settings(folder: Path) -> dict[str, Any]:
    for command in ("match", "gauntlet"):
        try:
            return settings_of(folder, command)
        except RunError as error:
            if f"`{command}`" not in str(error):
                raise
    raise RunError(f"{folder} is no folder of a `match` or `gauntlet` run.")


def _find(folder: Path, number: int) -> tuple[Fixture, int, Shard]:
    """Return the game's match, its number in that match, and its shard."""
    fixtures, local, index = read_fixtures(folder), number, 0
    for fixture in fixtures:
        if 0 <= local < fixture.games:
            break
        local, index = local - fixture.games, index + fixture.shards
    else:
        total = sum(each.games for each in fixtures)
        raise RunError(f"{folder} has the games 0 to {total - 1}, and no game {number}.")
    run, index = RunFolder(folder), index + local // fixture.seats // fixture.shard_rounds
    if not run.has_shard("games", index):
        raise RunError(f"Game {number} of {folder} has not been played, or its shard is damaged.")
    (shard,) = (dict(each) for each in run.read_shards("games", index + 1, index))
    return fixture, local, shard


def _open(
    game: str, number: int, fixture: Fixture, local: int, shard: Shard, progress: Progress
) -> StoredGame:
    seat, row = local % fixture.seats, numbers_in(shard, fixture.seats).tolist().index(local)
    by_seat = [int(each != seat) for each in range(fixture.seats)]
    sides, chosen = [fixture.sides[each] for each in by_seat], fixture.decks(_ROW + local)
    decks = [
        (side.deck_names[chosen[each][0]], side.deck_cards[chosen[each][0]])
        if side.deck_names
        else (side.name, ())
        for each, side in zip(by_seat, sides, strict=True)
    ]
    cards = shard["cards"][row].tolist() if "cards" in shard else [list(each) for _, each in decks]
    cause = str(shard["forfeit"][row]) if "forfeit" in shard else ""
    found = StoredGame(
        game=game,
        number=number,
        players=tuple(str(each.name) for each in sides),
        decks=tuple(str(name) for name, _ in decks) if game == "ptcg" else (),
        seat=seat,
        result=float(shard["return"][row]),
        capped=bool(shard["capped"][row]),
        forfeit=(by_seat.index(cause[0] == "B"), cause[2:]) if cause else None,
        states=None,
        actions=_ROW[:0],
        episode=None,
    )
    if found.forfeit and "cards" in shard and not np.all(cards):
        raise RunError(
            f"Game {number} never began, since {found.players[found.forfeit[0]]} {found.forfeit[1]}."
        )
    if "replies" in shard:
        from valuebench.kaggle.hosting.official_games import episode_of

        return replace(found, episode=episode_of(shard, row, found.players, cards, found.forfeit))
    if "actions" not in shard and not all(each.own_policy for each in sides):
        raise RunError(
            f"Game {number} was stored without its moves, by an earlier valuebench. Play the match again, "
            "with another --out."
        )
    engine = load_engine(load_game(game), progress)
    blanks = blanks_by_lane(game, [(cards[0], cards[1])]) if found.decks else engine.game.blank_states()
    start = CompiledGames.start_from(
        engine, copy(blanks), *keys_of(fixture.seed, _ROW + local // fixture.seats), seat=seat
    )
    if "actions" in shard:
        actions = Transcript.of(shard).game(row)
    else:
        actions = transcribe(
            start.clone(), [policies_of(engine.game)[str(each.own_policy)] for each in sides]
        ).actions
    return replace(
        found, states=_play_over(start, actions, found, int(shard["decisions"][row])), actions=actions
    )


def _play_over(games: CompiledGames, actions: Ints, stored: StoredGame, decisions: int) -> Records:
    """Return the states that the actions lead through, once they are seen to end as the run says."""
    # A hosted game's cap counts prompts, so it may have more actions than the engine's cap allows.
    states, games.lanes["steps"] = [games.snapshots(_ROW)], -len(actions)
    for action in actions.tolist():
        if len(games.running()):
            games.step(_ROW, _ROW + action)
            states.append(games.snapshots(_ROW))
    ended = games.standing()
    is_cut_short = stored.capped or stored.forfeit is not None
    has_same_end = (
        ended.running[0] if is_cut_short else not ended.running[0] and ended.total[0] == stored.result
    )
    if not has_same_end or ended.prompts[0] != decisions or len(states) <= len(actions):
        raise RunError(
            f"Game {stored.number} no longer ends as it did. Either the run is damaged, or this valuebench "
            "plays otherwise than the one that made it."
        )
    return join(states)
