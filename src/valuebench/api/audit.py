"""`audit` compares a user's critic with the ceiling."""

import hashlib
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from valuebench.api.analyze import table_path
from valuebench.api.ceiling import ceiling
from valuebench.api.config.base import command
from valuebench.api.config.measuring import AuditConfig, PlayOptions, ReplayOptions, TableOptions
from valuebench.api.config.shared import ClusterOptions, RunOptions
from valuebench.api.files import is_file_name, load_from_file, short_name
from valuebench.api.names import load_compiled
from valuebench.api.result import Reported
from valuebench.api.weights import load_critic, names_weights, weights_name
from valuebench.engine.compiler import Engine
from valuebench.engine.contract import BLIND
from valuebench.errors import ValuebenchError
from valuebench.files import sha256_of, slug
from valuebench.measure.critics import critic_from_columns, critic_from_function, critic_from_tower
from valuebench.measure.export import load_snapshots
from valuebench.measure.measurement import Measurement, measure_table
from valuebench.report.audit import audit_page
from valuebench.report.data import as_dict, fields_of
from valuebench.report.page import Page
from valuebench.runs.folder import DEFAULT_ROOT, open_run
from valuebench.runs.progress import Progress
from valuebench.stats.audit import Audit, audit_critic

_FOR_GAMES_ONLY = {
    name for group in (PlayOptions, ReplayOptions, ClusterOptions) for name in group.declared()
} - set(TableOptions.declared())


@dataclass(frozen=True, repr=False)
class AuditResult(Reported, Audit):
    """The critic's figures, such as `result.r2`. `result.measured` holds those of the ceiling."""

    measured: Measurement
    critic: str
    view: str
    seconds: float
    out: Path

    def _page(self) -> Page:
        return audit_page(self, self.measured, self.critic, self.view)

    def _fields(self) -> dict[str, Any]:
        measured, audited = as_dict(self.measured), fields_of(self, Audit)
        brackets = measured["brackets"] + audited["brackets"]
        return measured | {"critic": self.critic, "view": self.view} | audited | {"brackets": brackets}


@command(AuditConfig)
def audit(config: AuditConfig) -> AuditResult:
    """Say how much of the ceiling a critic reaches, whether more training can pay, and whether it leaks.

    A `target` that is a game is first measured, with the options that `ceiling` takes.
    """
    target, critic, view, shown = config.target, config.critic, config.view, config.shown
    function = load_from_file(critic) if isinstance(critic, str) and is_file_name(critic) else critic
    is_ours = names_weights(critic)
    if critic is not None and not (is_ours or callable(function)):
        raise ValuebenchError(
            f"The critic {short_name(critic)} must be a function, file.py:name, or weights from `train`."
        )
    seconds, folder, root = 0.0, config.out_path, DEFAULT_ROOT
    game = None if _is_table(target) else target
    if is_ours and game is not None:
        load_critic(_engine(game, shown).game, critic)  # Before any game is played.
    if game is not None:
        if critic is None:
            raise ValuebenchError(
                f"{short_name(target)} is no file. To audit on a game, give --critic file.py:name."
            )
        options = config.keywords(PlayOptions, ReplayOptions, RunOptions, ClusterOptions)
        played = ceiling(target, save_snapshots=True, **options)
        # The audit's folder goes inside the run's, so that several critics share its replays.
        target, seconds, folder, root = played.table, played.seconds, None, played.out
    elif misplaced := config.given & _FOR_GAMES_ONLY:
        raise ValuebenchError(
            f"--{min(misplaced).replace('_', '-')} applies to a game, but {target} is already played."
        )

    path, started = table_path(target), time.monotonic()
    saved = load_snapshots(path.parent) if critic is not None else None
    measured, summary = measure_table(
        path, prediction=None if saved else config.prediction, **config.keywords(TableOptions)
    )
    origin = measured.origin
    sees_all = measured.perfect_information or (view == "oracle" and (not origin or origin.oracle_sees_all))
    if saved and is_ours:
        if measured.origin is None or measured.origin.discount != 1:
            raise ValuebenchError("Our critics are for compiled games, with no --discount.")
        engine = _engine(measured.origin.game if game is None else game, shown)
        tower = load_critic(engine.game, critic)
        name, scored = weights_name(critic), critic_from_tower(summary, saved, engine, tower)
        view = "seat" if tower.design.sight == BLIND else "oracle"
    elif saved:
        name, scored = (
            short_name(critic),
            critic_from_function(
                summary, saved, function, oracle=view == "oracle", sees_hidden_cards=sees_all
            ),
        )
    else:
        name, scored = config.prediction, critic_from_columns(summary, sees_hidden_cards=sees_all)
    audited = audit_critic(summary.snapshots, scored)

    answers = scored.value.tobytes() + (b"" if scored.called is None else scored.called.tobytes())
    settings = {
        "table_sha256": sha256_of(path),
        "critic": name,
        "predictions_sha256": hashlib.sha256(answers).hexdigest(),
        "view": view,
    }
    with open_run(folder, "audit", slug(name), settings | config.settings, root) as opened:
        seconds += time.monotonic() - started
        return AuditResult(
            **vars(audited), measured=measured, critic=name, view=view, seconds=seconds, out=opened.path
        ).write_files()


def _engine(game: Any, shown: Progress) -> Engine:
    return load_compiled(game, "A critic from `valuebench train`", shown).engine


def _is_table(target: Any) -> bool:
    """Say whether the target is a table or a run. A folder that merely shares a game's name is neither."""
    if not isinstance(target, str):
        return isinstance(target, Path)
    return Path(target).is_file() or Path(target, "manifest.json").is_file()
