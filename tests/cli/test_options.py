"""The quick reading of a command line never differs from typer's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opref.cli.commands import COMMANDS, Command
from opref.cli.context import Invocation
from opref.cli.options import Option, read_plain
from opref.cli.usage import run_with_typer

VALUES = ["Add", "非对齐", "3", "007", "", " 4", "-1", "1_0", "٣", "a=b", "-", "--", "-h", "--ch"]


def parameters(name):
    command = Command(name)
    return [*command.own, *command.shared]


def by_typer(name, words):
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Command, "run", lambda _, __, values: seen.append(values))
        run_with_typer(Invocation([name, *words]))
    return seen


@st.composite
def lines(draw):
    name = draw(st.sampled_from(list(COMMANDS)))
    flags = [p.declared.flag for p in parameters(name) if isinstance(p.declared, Option)]
    flag, value = st.sampled_from(flags), st.sampled_from(VALUES[:3]) | st.sampled_from(VALUES)
    joined = st.tuples(flag, value).map("=".join)
    groups = st.tuples(value) | st.tuples(flag) | st.tuples(flag, value) | st.tuples(joined)
    return name, [word for group in draw(st.lists(groups, max_size=4)) for word in group]


@settings(max_examples=600)
@given(lines())
def test_a_plain_line_means_what_it_does_to_typer(line):
    name, words = line
    values = read_plain(parameters(name), words)
    assert values is None or [values] == by_typer(name, words)


@pytest.mark.parametrize(
    "line",
    [
        "api Add Mul --all-variants --variant 2 --variant=3 --chip a2 --json",
        "search --limit 3 --kind api -- --npu-arch=dav-2201 --json",
        "read Add.md --lines 1:9 --lines 2:3",
    ],
)
def test_usual_lines_are_plain(line):
    name, *words = line.split()
    assert [read_plain(parameters(name), words)] == by_typer(name, words)


@pytest.mark.parametrize(
    "line",
    ["api", "api Add --chip", "api Add --json=1", "api Add --page x", "source A B", "api Add --al"],
)
def test_a_mistake_is_explained(opref, line):
    result = opref(*line.split())
    assert result.status == 2
    assert f"See `opref {line.split()[0]} --help`." in result.err


def test_a_mistake_does_not_repeat_a_token(opref):
    result = opref("status", "https://me:s3cret@mirror.invalid/asc-devkit.git")
    assert (result.status, "mirror.invalid" in result.err, "s3cret" in result.err) == (
        2,
        True,
        False,
    )


def test_version_after_a_command_points_to_cann(opref):
    result = opref("api", "Spin", "--version", "9.0.0")
    assert (result.status, "--cann chooses" in result.err) == (2, True)
