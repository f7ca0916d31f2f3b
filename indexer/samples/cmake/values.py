"""Variables, conditions and generator expressions, when some values are not known.

A value that is not known keeps its reference, `${NAME}`. A condition on one is None.
"""

from __future__ import annotations

import operator
import re
import warnings
from collections.abc import Iterable, Mapping

from opref.indexer.samples.cmake.syntax import Argument

Truth = bool | None
Variables = Mapping[str, str]

_REFERENCE = re.compile(r"\$\{([^${}]*)\}")
_INNERMOST = re.compile(r"\$<([^<>:]*)(?::([^<>]*))?>")
_NESTED = re.compile(r"\$\{\w*\$\{")
#: What the references of one command may expand to. A value that doubles would fill the memory.
_LONGEST = 20_000
_DEEPEST = 8
_FALSE = frozenset({"", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND"})
_UNARY = frozenset("DEFINED EXISTS TARGET COMMAND POLICY TEST IS_DIRECTORY IS_ABSOLUTE".split())
_NUMERIC = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}


def unknown(name: str) -> str:
    return "${" + name + "}"


def is_known(value: str) -> bool:
    return "${" not in value and "$ENV{" not in value


def expand(arguments: Iterable[Argument], variables: Variables) -> list[Argument]:
    """Substitutes variables, and splits the lists that are not quoted."""
    out = []
    room = _LONGEST
    for argument in arguments:
        text, quoted, line = argument
        if "${" in text:
            # The second pass is for a reference within a reference.
            for _ in range(2 if _NESTED.search(text) else 1):
                text = _substituted(text, variables, room)
            room -= len(text)
        elif text and ";" not in text:
            out.append(argument)
            continue
        parts = [text] if quoted else filter(None, text.split(";"))
        out += [Argument(part, quoted, line) for part in parts]
    return out


def _substituted(text: str, variables: Variables, room: int) -> str:
    parts = _REFERENCE.split(text)
    parts[1::2] = [variables.get(name, unknown(name)) for name in parts[1::2]]
    return "".join(parts) if sum(map(len, parts)) <= room else unknown("")


def holds(arguments: list[Argument], variables: Variables) -> Truth:
    """The value of an `if` condition, whose arguments have been expanded."""
    levels: list[list[Argument]] = [[]]
    for argument in arguments:
        if _is(argument, "("):
            levels.append([])
        elif _is(argument, ")") and len(levels) > 1:
            value = _sequence(levels.pop(), variables)
            levels[-1].append(Argument(_spelled(value), False, argument.line))
        else:
            levels[-1].append(argument)
    return _sequence(levels[0], variables) if len(levels) == 1 else None


def generate(text: str) -> str:
    """Resolves generator expressions for the device compiler. Undecided parts are dropped."""
    for _ in range(_DEEPEST):
        text, count = _INNERMOST.subn(lambda match: _generated(match[1], match[2] or ""), text)
        if not count:
            break
    return text


def _generated(name: str, value: str) -> str:
    parts = value.split(",")
    truths = [_truth(part) for part in parts]
    if name == "COMPILE_LANGUAGE":
        return _spelled("ASC" in parts)
    if name == "STREQUAL":
        return _spelled(parts[0] == parts[-1] if is_known(value) else None)
    if name in ("AND", "OR", "BOOL"):
        return _spelled(_combine(truths, decisive=name == "OR"))
    if name == "NOT":
        return _spelled(None if truths[0] is None else not truths[0])
    if name in ("1", "BUILD_INTERFACE"):
        return value
    return unknown("") if name.isidentifier() else ""


def _spelled(value: Truth) -> str:
    return unknown("") if value is None else str(int(value))


def _is(argument: Argument, keyword: str) -> bool:
    return not argument.quoted and argument.text == keyword


def _combine(values: list[Truth], decisive: bool) -> Truth:
    return decisive if decisive in values else None if None in values else not decisive


def _sequence(arguments: list[Argument], variables: Variables) -> Truth:
    """CMake gives AND and OR the same precedence, and goes from left to right."""
    result: Truth = True
    joint, start = "AND", 0
    for place, argument in enumerate([*arguments, Argument("AND", False, 0)]):
        if _is(argument, "AND") or _is(argument, "OR"):
            value = _test(arguments[start:place], variables)
            result = _combine([result, value], decisive=joint == "OR")
            joint, start = argument.text, place + 1
    return result


def _test(arguments: list[Argument], variables: Variables) -> Truth:
    negated = bool(arguments) and _is(arguments[0], "NOT")
    value: Truth = None
    match arguments[negated:]:
        case [single]:
            value = _truth(_operand(single, variables))
        case [keyword, name] if keyword.text in _UNARY:
            # Any variable may come from the command line, so none is known to be undefined.
            known = keyword.text == "DEFINED" and is_known(variables.get(name.text, unknown("")))
            value = known or None
        case [left, keyword, right]:
            value = _compare(_operand(left, variables), keyword.text, right, variables)
    return None if value is None else value != negated


def _operand(argument: Argument, variables: Variables) -> str:
    text = argument.text
    if argument.quoted:
        return text
    named = re.fullmatch(r"[A-Z_][A-Z0-9_]*", text) and text not in (*_FALSE, "ON", "TRUE", "YES")
    return variables.get(text, unknown(text) if named else text)


def _truth(value: str) -> Truth:
    return value.upper() not in _FALSE if is_known(value) else None


def _compare(left: str, keyword: str, other: Argument, variables: Variables) -> Truth:
    right = _operand(other, variables)
    if keyword == "IN_LIST":
        right = variables.get(other.text, unknown(other.text))
    if not is_known(left) or not is_known(right):
        return None
    if keyword == "STREQUAL":
        return left == right
    if keyword == "IN_LIST":
        return left in right.split(";")
    if keyword == "MATCHES":
        return _matches(left, right)
    if keyword in _NUMERIC and re.fullmatch(r"\d{1,9} \d{1,9}", f"{left} {right}"):
        return bool(_NUMERIC[keyword](int(left), int(right)))
    return None


def _matches(text: str, pattern: str) -> Truth:
    # A repeated group, or many repeats, could backtrack for ever.
    if len(text) > 64 or re.search(r"\)[*+{]", pattern) or len(re.findall("[*+?{]", pattern)) > 4:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(re.search(pattern.replace("\\\\", "\\"), text))
    except (re.error, OverflowError, RecursionError):
        return None
