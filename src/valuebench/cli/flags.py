"""Builds a command's arguments and flags from its config class."""

from inspect import Parameter
from typing import Annotated, Any, Literal

import typer

from valuebench.api.config.base import Config


def flag(name: str, value_type: Any, described: Any) -> Parameter:
    """Return a parameter for Typer. It is None unless it is given, which leaves the config's default."""
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value_type, described])


def _parameter(config: type[Config], name: str) -> Parameter:
    parameter, option = declared = config.declared()[name]
    value_type: Any = Literal[option.choices] if option.choices else declared.value_type
    value_type, text = list[value_type] if option.repeated else value_type, config.help(name)
    if parameter.kind != Parameter.KEYWORD_ONLY and not option.flag:
        argument = flag(name, value_type, typer.Argument(metavar=option.metavar or name.upper(), help=text))
        return argument.replace(default=Parameter.empty) if parameter.default is Parameter.empty else argument
    spelling = option.flag or f"--{name.replace('_', '-')}"
    text += " It can be repeated." * option.repeated
    return flag(
        name, value_type, typer.Option(spelling, metavar=option.metavar, help=text, show_default=False)
    )


def parameters_of(config: type[Config]) -> list[Parameter]:
    shown = [
        _parameter(config, name) for name, each in config.declared().items() if not each.option.python_only
    ]
    hidden = [
        flag(name, Literal["auto", "cpu"] if name == "device" else int, typer.Option(hidden=True))
        for name in config.ignored
    ]
    return shown + hidden


def keywords_of(config: type[Config], parsed: dict[str, Any]) -> dict[str, Any]:
    """Return what the user gave, as keywords for the command's public function."""
    return {
        name: False if (each.option.flag or "").startswith("--no-") else parsed[name]
        for name, each in config.declared().items()
        if parsed.get(name) is not None
    }
