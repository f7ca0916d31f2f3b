"""How a command declares its arguments and options, and the reading of a plain command line.

Importing typer takes longer than most answers do. So a line that is plainly right is read here,
and typer gets all others: help, completion, mistakes, and values that need checking.
"""

import re
from collections.abc import Callable, Sequence
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

#: The default of a parameter that has none.
REQUIRED: Any = ...


class Argument(NamedTuple):
    metavar: str
    help: str
    #: Whether Tab offers the names of APIs.
    names_api: bool = False


class Option(NamedTuple):
    flag: str
    help: str
    metavar: str | None = None
    #: The least and the greatest number allowed.
    bounds: tuple[int, int] | None = None


class Parameter(NamedTuple):
    name: str
    #: As annotated, such as `list[str] | None`.
    type: Any
    declared: Argument | Option
    default: Any

    @property
    def is_list(self) -> bool:
        return get_origin(_without_none(self.type)) is list

    @property
    def item_type(self) -> Any:
        plain = _without_none(self.type)
        return get_args(plain)[0] if self.is_list else plain


class _NotPlainError(Exception):
    pass


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """Those that are `Annotated` with an Argument or an Option."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False))
    hints = get_type_hints(function, include_extras=True)
    return [
        Parameter(name, *get_args(hints[name]), defaults.get(name, REQUIRED))  # type: ignore[call-arg]
        for name in names
        if hasattr(hints[name], "__metadata__")
    ]


def read_plain(parameters: Sequence[Parameter], words: Sequence[str]) -> dict[str, Any] | None:
    """The values that typer would give, by name. None when the line is left to typer."""
    values = {each.name: each.default for each in parameters}
    try:
        rest = _read_options(parameters, words, values)
        for each in (each for each in parameters if isinstance(each.declared, Argument)):
            count = len(rest) if each.is_list else 1
            for word in rest[:count]:
                _give(each, word, values)
            rest = rest[count:]
    except _NotPlainError:
        return None
    return None if rest or REQUIRED in values.values() else values


def _read_options(
    parameters: Sequence[Parameter], words: Sequence[str], values: dict[str, Any]
) -> list[str]:
    """Gives the words that are no option's."""
    options = {p.declared.flag: p for p in parameters if isinstance(p.declared, Option)}
    rest: list[str] = []
    left = iter(words)
    for word in left:
        flag, equals, value = word.partition("=")
        if word == "--":
            rest += left
        elif not word.startswith("-"):
            rest.append(word)
        elif flag not in options:
            raise _NotPlainError
        elif options[flag].type is bool and not equals:
            values[options[flag].name] = True
        else:
            _give(options[flag], value if equals else next(left, None), values)
    return rest


def _give(parameter: Parameter, word: str | None, values: dict[str, Any]) -> None:
    kind = parameter.item_type
    is_bounded = isinstance(parameter.declared, Option) and parameter.declared.bounds
    is_number = kind is int and not is_bounded and re.fullmatch(r"[0-9]{1,18}", word or "")
    if word is None or not (kind is str or is_number):
        raise _NotPlainError
    if not parameter.is_list:
        values[parameter.name] = kind(word)
    elif values[parameter.name] is parameter.default:
        values[parameter.name] = [kind(word)]
    else:
        values[parameter.name].append(kind(word))


def _without_none(annotation: Any) -> Any:
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    return next(each for each in get_args(annotation) if each is not NoneType)
