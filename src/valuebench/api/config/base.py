"""How an option is declared and validated, and how a config class becomes a function's signature."""

import ast
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from functools import cache, wraps
from itertools import pairwise
from numbers import Real
from pathlib import Path
from textwrap import TextWrapper
from typing import Annotated, Any, ClassVar, NamedTuple, ParamSpec, TypeVar, cast, get_args, get_origin

from valuebench.api.options import one_of, whole_number
from valuebench.errors import ValuebenchError


@dataclass(frozen=True)
class Option:
    """What a config's field declares beyond its type and default, as in `Annotated[int, Option(...)]`."""

    help: str = ""  # A field's help is the docstring below it. Only a type alias gives it here.
    limits: tuple[Any, Any] | None = None  # The least and the greatest value of a number.
    choices: tuple[str, ...] = ()
    default: str | None = None  # What the help names as the default, where the field's own is None.
    flag: str | None = None  # Without one, a positional field is an argument, and any other is `--its-name`.
    metavar: str | None = None
    repeated: bool = False
    python_only: bool = False


class Declared(NamedTuple):
    """A config's field: its parameter in Python, and its `Option`."""

    parameter: inspect.Parameter
    option: Option

    @property
    def value_type(self) -> type:
        """The type of one value, as the command line parses it."""
        types = (self.parameter.annotation, *get_args(self.parameter.annotation))
        return next((each for each in (bool, int, float) if each in types), str)

    def validated(self, value: Any) -> Any:
        option, name = self.option, self.parameter.name.replace("_", "-")
        if value is None and self.parameter.default is None:
            return None
        if option.choices:
            one_of(name, value, option.choices)
        if Path in get_args(self.parameter.annotation) and isinstance(value, Real):
            raise ValuebenchError(f"--{name} must be a path, not {value!r}.")
        if option.limits is None:
            return value
        least, most = option.limits
        if self.value_type is int:
            return whole_number(name, value, least, most)
        if not (isinstance(value, Real) and least <= value <= most):
            raise ValuebenchError(f"--{name} must be a number from {least:,} to {most:,}, not {value!r}.")
        return value


@cache
def _field_docstrings(module: str) -> dict[tuple[str, str], str]:
    """Return the docstring below each field, by class and field. Python keeps them only in the source."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {
        (owner.name, ast.unparse(field.target)): " ".join(ast.literal_eval(below.value).split())
        for owner in tree.body
        if isinstance(owner, ast.ClassDef)
        for field, below in pairwise(owner.body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


@dataclass
class Config:
    """The base of every command's options. A subclass's docstring is the command's help."""

    command: ClassVar[str]
    recorded: ClassVar[tuple[str, ...]] = ()  # The options that the manifest stores as they are.
    # Scripts pass --seed, --workers and --device to every command, so some accept them and do nothing.
    ignored: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        """Validate each option by itself. A subclass adds the rules that span several."""
        self.given: set[str] = set()  # The keywords that the caller passed, even with their default values.
        for name, each in self.declared().items():
            setattr(self, name, each.validated(getattr(self, name)))

    @classmethod
    @cache
    def declared(cls) -> dict[str, Declared]:
        """Return the fields in the order shown: positional ones, the class's own, and each base's in turn."""
        parameters, found = inspect.signature(cls).parameters, {}
        for base, name in [(each, name) for each in cls.__mro__ for name in inspect.get_annotations(each)]:
            if name in parameters and name not in found:
                hint = parameters[name].annotation
                hint, option = get_args(hint) if get_origin(hint) is Annotated else (hint, Option())
                text = option.help or _field_docstrings(base.__module__)[base.__name__, name]
                found[name] = Declared(parameters[name].replace(annotation=hint), replace(option, help=text))
        return dict(sorted(found.items(), key=lambda item: item[1].parameter.kind))

    @classmethod
    def default_in_words(cls, name: str) -> str | None:
        parameter, option = cls.declared()[name]
        is_shown = type(parameter.default) in (str, int, float) and parameter.default != ""
        return option.default or (str(parameter.default) if is_shown else None)

    @classmethod
    def help(cls, name: str) -> str:
        default = cls.default_in_words(name)
        return cls.declared()[name].option.help + (f" The default is {default}." if default else "")

    @property
    def settings(self) -> dict[str, Any]:
        """The options' part of the manifest. The command adds what it derives, such as digests."""
        return {name: getattr(self, name) for name in self.recorded}

    def keywords(self, *groups: type["Config"], **others: Any) -> dict[str, Any]:
        """Return the values of these groups of options, and `others`, to pass on to another command."""
        return {each.name: getattr(self, each.name) for group in groups for each in fields(group)} | others


Parameters = ParamSpec("Parameters")
Options = TypeVar("Options", bound=Config)
Result = TypeVar("Result")


def command(
    config_class: Callable[Parameters, Options],
) -> Callable[[Callable[[Options], Result]], Callable[Parameters, Result]]:
    """Turn a function of a config into a public function whose parameters are the config's fields."""
    described = cast("type[Config]", config_class)
    declared = described.declared()
    signature = inspect.Signature([each.parameter for each in declared.values()])

    def decorate(run: Callable[[Options], Result]) -> Callable[Parameters, Result]:
        @wraps(run)
        def public(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
            if unknown := [name for name in kwargs if name not in declared]:
                hint = "".join(
                    f" Did you mean {near!r}?" for near in get_close_matches(unknown[0], declared, 1)
                )
                raise TypeError(f"{run.__name__}() got an unexpected keyword argument {unknown[0]!r}.{hint}")
            signature.bind(*args, **kwargs)
            config = config_class(*args, **kwargs)
            config.given = set(kwargs)
            return run(config)

        wrapper = TextWrapper(100, " " * 4, " " * 8, break_on_hyphens=False)
        entries = [wrapper.fill(f"{name}: {described.help(name)}") for name in declared]
        public.__doc__ = "\n".join([inspect.getdoc(run) or "", "", "Args:", *entries])
        result = run.__annotations__["return"]
        public.__annotations__ = {name: each.parameter.annotation for name, each in declared.items()}
        public.__annotations__["return"] = result
        public.__dict__["__signature__"] = signature.replace(return_annotation=result)
        return public

    return decorate
