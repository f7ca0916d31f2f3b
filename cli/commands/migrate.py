"""`opref migrate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from opref.checker.migration.run import migrate_paths
from opref.cli.changes.migration import migration_chunks, migration_json
from opref.cli.changes.sides import answer_between, at_version, side_json
from opref.cli.context import Context, Reply
from opref.cli.options import Argument, Option
from opref.cli.paging import Chunk
from opref.query.index import Index
from opref.repos.chips import chip_notice, parse_chip
from opref.repos.errors import InputError

_EXAMPLE = "opref migrate PATH --from 9.0.0 --to master, or --chip a2 --to-chip 950"


def migrate(
    context: Context,
    paths: Annotated[
        list[str] | None,
        Argument("[PATH]...", "Files or folders. The default is this folder."),
    ] = None,
    to: Annotated[str | None, Option("--to", "The CANN version to move to.", "VERSION")] = None,
    to_chip: Annotated[str | None, Option("--to-chip", "The chip to move to.", "CHIP")] = None,
    origin: Annotated[
        str | None, Option("--from", "The code's version today, as --cann.", "VERSION")
    ] = None,
) -> None:
    """Report, line by line, what another CANN version or chip means for your code.

    \b
    opref migrate op_kernel/ --from 9.0.0 --to master
    opref migrate op_kernel/ --chip a2 --to-chip 950
    """
    if to is None and to_chip is None:
        raise InputError("usage", "it needs --to or --to-chip", f"For example: {_EXAMPLE}.")
    start = context.settings if origin is None else at_version(context.settings, origin, "--from")
    end = start if to is None else at_version(start, to, "--to")
    if to_chip is not None:
        notices = (*end.notices, *filter(None, [chip_notice(to_chip)]))
        end = end._replace(chip=parse_chip(to_chip), chip_from="--to-chip", notices=notices)

    def ask(before: Index, after: Index) -> Reply:
        if (before.cann, start.chip) == (after.cann, end.chip):
            hint = f"Say where it comes from: {_EXAMPLE}."
            raise InputError("usage", f"the code is taken to be for {_named(after)} already", hint)
        report = migrate_paths(before, after, paths or (), Path.cwd())
        after.notices += report.notices
        if end.chip is None:
            after.notices.append("No chip is set (--chip), so data types were not compared.")
        heading = Chunk(f"# From {_named(before)} to {_named(after)}")
        sides = {"from": side_json(before), "to": side_json(after)}
        return Reply(
            lambda: sides | migration_json(report),
            lambda: [heading, *migration_chunks(report)],
            int(report.fails),
        )

    answer_between(context, start, end, ask)


def _named(index: Index) -> str:
    return f"CANN {index.cann}" + (f" on {chip}" if (chip := index.settings.chip) else "")
