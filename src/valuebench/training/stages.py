"""Fits a stage's networks, and keeps them in a file so that a resumed run skips the stage."""

from collections.abc import Callable, Mapping
from typing import Any

from valuebench.nets.net import Net
from valuebench.nets.stored import SUFFIX, is_whole, load_net, save_net
from valuebench.training.context import Context
from valuebench.training.supervised import Fit, checkpoint_of, fit_all


def fit_stage(
    context: Context, name: str, title: str, plan: Callable[[], dict[str, Fit]], recipe: Mapping[str, Any]
) -> Net:
    """Return the stage's weights. `plan` gives the fit of the `policy`, and that of any separate `critic`."""
    path = context.folder.path / f"{name}{SUFFIX}"
    if not is_whole(path):
        fits = plan()
        fitted = dict(
            zip(
                fits,
                fit_all(context, title, {f"{name}/{role}": fit for role, fit in fits.items()}).values(),
                strict=True,
            )
        )
        figures = {
            role: {"examples": each.examples, "held_out": each.held_out} for role, each in fitted.items()
        }
        policy, critic = fitted["policy"].network, fitted.get("critic", fitted["policy"]).network
        save_net(path, Net(context.game.name, policy, critic, {**recipe, name.partition("-")[0]: figures}))
    for role in ("policy", "critic"):
        checkpoint_of(context, f"{name}/{role}").discard()
    return load_net(context.game, path)
