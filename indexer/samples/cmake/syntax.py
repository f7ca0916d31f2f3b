"""A CMake file to a tree of commands. What is malformed is skipped."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<comment>\#\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|\#[^\n]*)
      | \[(?P<b>=*)\[(?P<bracket>.*?)(?:\](?P=b)\]|\Z)
      | "(?P<quoted>(?:\\.|[^"\\])*+)"?
      | (?P<word>[()]|(?:\\.|[^\s()\#"\\])(?:\\.|"[^"\n]*+"|[^\s()\#"\\])*+)""",
    re.DOTALL | re.VERBOSE,
)
_OPENERS = frozenset({"if", "foreach", "while", "function", "macro"})
_DEEPEST = 24


class Argument(NamedTuple):
    text: str
    quoted: bool
    line: int


class Command(NamedTuple):
    #: In lower case.
    name: str
    arguments: list[Argument]
    line: int
    #: What a block holds. The branches of an `if` are `elseif` and `else` commands in it.
    body: list[Command]
    #: Its arguments as they are written, on one line.
    condition: str = ""

    @property
    def text(self) -> str:
        return f"{self.name}({self.condition})"


def parse(text: str) -> list[Command]:
    blocks = [Command("", [], 0, [])]
    for command in _commands(text):
        if len(blocks) > 1 and command.name == "end" + blocks[-1].name:
            blocks.pop()
            continue
        blocks[-1].body.append(command)
        if command.name in _OPENERS:
            if len(blocks) > _DEEPEST:
                break
            blocks.append(command)
    return blocks[0].body


def walk(commands: list[Command]) -> Iterator[Command]:
    for command in commands:
        yield command
        yield from walk(command.body)


def _commands(text: str) -> Iterator[Command]:
    name = Argument("", False, 0)
    arguments: list[Argument] = []
    depth = 0
    for token in _tokens(text):
        mark = "" if token.quoted else token.text
        if not depth:
            if mark == "(":
                depth, arguments = 1, []
            else:
                name = token
            continue
        depth += (mark == "(") - (mark == ")")
        if depth:
            arguments.append(token)
        elif name.text.isidentifier():
            written = " ".join(f'"{a.text}"' if a.quoted else a.text for a in arguments)
            yield Command(name.text.lower(), arguments, name.line, [], written)


def _tokens(text: str) -> Iterator[Argument]:
    line, seen = 1, 0
    for match in _TOKEN.finditer(text):
        line += text.count("\n", seen, match.start())
        seen = match.start()
        if match["word"]:
            yield Argument(match["word"], False, line)
        elif not match["comment"]:
            yield Argument(match["quoted"] or match["bracket"] or "", True, line)
