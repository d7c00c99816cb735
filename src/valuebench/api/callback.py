"""Makes the callback for Stable-Baselines3, which is imported only then."""

from pathlib import Path
from typing import Any, Final

from valuebench.api.config.measuring import AuditConfig
from valuebench.api.factories import as_factory
from valuebench.api.options import whole_number
from valuebench.errors import need_extra

_USUAL: Final = {"workers": 1, "progress": False}
_SMALL: Final = {"games": 100, "replays": 4}


def ceiling_callback(env: Any, every: int = 50_000, *, out: str | Path | None = None, **options: Any) -> Any:
    """Return a callback for a Stable-Baselines3 model's `learn`, which audits it `every` so many timesteps.

    It logs the ceiling, the critic's R² and the share that this reaches, under `valuebench/`. `env` and the
    `options` are those of `audit`, by default with 100 games. With `out`, each audit's report is kept there.
    """
    need_extra("sb3", "stable_baselines3")
    from valuebench.api.sb3_callback import CeilingCallback

    options = _USUAL | ({} if "precision" in options else _SMALL) | options
    AuditConfig(env, **options)  # A wrong option is named before training starts.
    return CeilingCallback(as_factory(env) or env, whole_number("every", every, 1, 2**62), out, options)
