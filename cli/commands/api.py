"""`opref api`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from opref.cli.cards.data import card_json
from opref.cli.cards.facts import is_refused
from opref.cli.cards.text import card
from opref.cli.cards.view import View
from opref.cli.context import Context, Reply
from opref.cli.operators.interface import interface_card, interface_card_json, is_negative
from opref.cli.options import Argument, Option
from opref.cli.paging import Chunk
from opref.indexer.dtypes import parse_dtype
from opref.query.api import ApiAnswer, find_api
from opref.query.companions import Companions
from opref.query.index import Index
from opref.query.operators.interfaces import InterfaceAnswer, find_interface
from opref.query.operators.lookup import is_interface_name
from opref.repos.errors import InputError
from opref.repos.sources import DEVKIT

_Answer = ApiAnswer | InterfaceAnswer


def api(
    context: Context,
    names: Annotated[
        list[str],
        Argument(
            "NAME...", "Such as DataCopy, Reg::Add, TQue::EnQue or aclnnFFNV3.", names_api=True
        ),
    ],
    all_variants: Annotated[
        bool, Option("--all-variants", "Expand every variant, not just the best fit.")
    ] = False,
    numbers: Annotated[
        list[int] | None, Option("--variant", "Expand this variant of the table.", metavar="N")
    ] = None,
    dtype: Annotated[
        str | None, Option("--dtype", "Judge a data type, such as bf16.", metavar="TYPE")
    ] = None,
    html: Annotated[
        Path | None, Option("--html", "Write one web page, with the figures.", metavar="FILE")
    ] = None,
    show: Annotated[bool, Option("--open", "Show that page in a browser.")] = False,
) -> None:
    """Show an API: every variant, its chips, signatures, constraints and figures.

    \b
    opref api DataCopy --all-variants
    opref api ReduceSum --chip a2 --dtype bf16
    """
    wanted = None if dtype is None else parse_dtype(dtype)

    def ask(index: Index) -> Reply:
        view = View(context, index, Companions(index), wanted, all_variants, numbers or ())
        answers = [_find(view, name) for name in dict.fromkeys(names)]
        if html or show:
            return _web_page(view, answers, html, show=show)
        return Reply(
            lambda: {"apis": [_data(view, each) for each in answers]},
            lambda: [chunk for each in answers for chunk in _text(view, each)],
            int(any(_is_negative(view, each) for each in answers)),
        )

    context.answer(ask)


def _find(view: View, name: str) -> _Answer:
    """A variant's number that is out of range is refused here, and so in JSON too."""
    interface = find_interface(view.index, name) if is_interface_name(name) else None
    if interface and (interface.places or DEVKIT.name not in view.index.sources):
        interface.check_numbers(view.numbers)
        return interface
    view.index.require(DEVKIT.name)
    answer = find_api(view.index, name, view.context.chip, view.dtype)
    if answer.variants:
        answer.numbered(view.numbers)
    return interface if interface and not answer.found else answer


def _data(view: View, answer: _Answer) -> dict[str, Any]:
    if isinstance(answer, InterfaceAnswer):
        return interface_card_json(view, answer)
    return card_json(view, answer)


def _text(view: View, answer: _Answer) -> Iterable[Chunk]:
    if isinstance(answer, InterfaceAnswer):
        return interface_card(view, answer)
    return card(view, answer)


def _is_negative(view: View, answer: _Answer) -> bool:
    if isinstance(answer, InterfaceAnswer):
        return is_negative(view, answer)
    return not answer.found or is_refused(answer)


def _web_page(view: View, found: Sequence[_Answer], file: Path | None, *, show: bool) -> Reply:
    from opref.cli.webpage.saving import save_page, show_page

    for each in found:
        if isinstance(each, InterfaceAnswer):
            message = f"{each.typed} is an operator's interface, and has no web page"
            raise InputError("usage", message, "Leave out --html and --open.")
    answers = [each for each in found if isinstance(each, ApiAnswer)]
    written = save_page(view, answers, file)
    if show:
        show_page(view, written)
    return Reply(
        lambda: {"apis": [card_json(view, each) for each in answers], "html": str(written)},
        lambda: [Chunk(f"Wrote {written}")],
    )
