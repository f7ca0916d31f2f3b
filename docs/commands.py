"""Writes docs/commands.md from the commands' own declarations: `python docs/commands.py`."""

import inspect
from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import Path

from opref.cli.commands import COMMANDS, Command
from opref.cli.options import REQUIRED, Argument, Parameter
from opref.indexer.markdown.render import table_row

PAGE = Path(__file__).with_suffix(".md")


def reference() -> str:
    commands = {name: Command(name) for name in COMMANDS}
    parts = [
        "# Commands",
        "<!-- Written by docs/commands.py. Change the command, and run that. -->",
        " ".join(f"[`{name}`](#opref-{name})" for name in commands),
        "Every command takes these after its name. [Options, output and JSON](interface.md) has the"
        "\nexit statuses and the fields.",
        _table(commands["api"].shared),
        "`opref --version` shows the version, and `opref --install-completion` sets up Tab.",
        *(part for name, command in commands.items() for part in _section(name, command)),
    ]
    return "\n\n".join(parts) + "\n"


def _section(name: str, command: Command) -> Iterator[str]:
    yield f"## opref {name}"
    for paragraph in (inspect.getdoc(command.function) or "").split("\n\n"):
        # A backspace marks lines that the help does not wrap: the examples.
        yield f"```{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph
    if command.own:
        yield _table(command.own)


def _table(parameters: Sequence[Parameter]) -> str:
    rows = (table_row([f"`{_written(each)}`", _meaning(each)]) for each in parameters)
    return "\n".join(["| Give | Meaning |", "|---|---|", *rows])


def _written(parameter: Parameter) -> str:
    declared, kind = parameter.declared, parameter.item_type
    if isinstance(declared, Argument):
        return declared.metavar
    choices = "|".join(each.value for each in kind) if issubclass(kind, Enum) else ""
    return f"{declared.flag} {declared.metavar or choices}".strip()


def _meaning(parameter: Parameter) -> str:
    has_default = parameter.default and parameter.default is not REQUIRED
    return parameter.declared.help + f" The default is {parameter.default}." * bool(has_default)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
