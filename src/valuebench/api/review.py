"""`review` judges a Kaggle episode of the Pokémon TCG, or one game of a match, and draws it on a board."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.config.base import command
from valuebench.api.config.ptcg import ReviewConfig
from valuebench.api.devices import check_cpu_only
from valuebench.api.judges import load_judge
from valuebench.api.names import load_game
from valuebench.api.options import worker_count
from valuebench.api.recordings import Opened, open_episode, open_game
from valuebench.api.result import Reported
from valuebench.errors import ValuebenchError
from valuebench.judging.playouts import Playouts
from valuebench.judging.record import Recording
from valuebench.judging.review import PROTOCOL, Review, judge_games
from valuebench.report.data import FORMAT, fields_of
from valuebench.report.page import Page
from valuebench.report.review import notes, review_page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import MANIFEST


@dataclass(frozen=True, repr=False)
class ReviewResult(Reported, Review):
    """The figures of a review, such as `result.players[0].mean_loss` and `result.costliest`."""

    seconds: float
    out: Path
    _recording: Recording

    def _page(self) -> Page:
        return review_page(self, self._recording)

    def _fields(self) -> dict[str, Any]:
        fields = fields_of(self, Review, without=("scale",))
        del fields["brackets"]
        return {"format": FORMAT, **fields, "notes": notes(self)}

    def _repr_html_(self) -> str:
        return super()._repr_html_().replace("<iframe sandbox ", '<iframe sandbox="allow-scripts" ', 1)


def _open(config: ReviewConfig) -> Opened:
    path = Path(config.episode)
    if config.game is not None:
        return open_game(
            path, config.game, Path(config.save_episode) if config.save_episode else None, config.shown
        )
    if (path / MANIFEST).exists():
        raise ValuebenchError(f"{path} is a run. Say which of its games to open, as in --game 0.")
    if config.save_episode:
        raise ValuebenchError("--save-episode is for a game of a match or a gauntlet, which --game chooses.")
    return open_episode(path, config.shown)


@command(ReviewConfig)
def review(config: ReviewConfig) -> ReviewResult:
    """Judge each decision of an episode or of a match's game, and write a page that steps through it.

    Each swing in the win probability is split into luck and a choice, and the clear errors are graded. A game
    that leaves our rules is reviewed up to there. docs/guides/review.md says what the figures mean.
    """
    check_cpu_only(config.device, "review")
    (recording, label, settings), shown = _open(config), config.shown
    loaded = load_judge(load_game(recording.subject.game), config.judge, shown)
    judged_by = {"judge": loaded.judge.name, "play_fingerprint": loaded.fingerprint, "protocol": PROTOCOL}
    with config.open_run(label, settings | judged_by, loaded.inputs) as folder:
        playouts = Playouts(loaded.judge, Executor(folder, worker_count(config.workers), shown), config.seed)
        return ReviewResult(
            **vars(judge_games(recording.games, playouts, config.replays, config.top)),
            **vars(recording.subject),
            unknown_cards=loaded.unknown_cards(recording.cards),
            seconds=folder.seconds,
            out=folder.path,
            _recording=recording,
        ).write_files()
