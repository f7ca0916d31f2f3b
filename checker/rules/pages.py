"""Which of a name's pages can be about a given use of it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from opref.checker.rules.sites import Site
from opref.indexer.api.model import ApiPage, Prototype
from opref.indexer.api.signatures import parameters
from opref.indexer.cpp.records import Declaration, Kind


class Pages(NamedTuple):
    #: Every page that could apply. A verdict needs them all to agree.
    possible: list[ApiPage]
    #: Those of them that are about this very namespace or class. A verdict needs one.
    certain: list[ApiPage]


def applicable_pages(site: Site, declarations: list[Declaration]) -> Pages:
    pages = Pages([], [])
    if declarations[0].kind not in (Kind.FUNCTION, Kind.CLASS, Kind.ALIAS):
        return pages
    scopes = {each.scope for each in declarations}
    for page in site.library.pages(site.name):
        homes = [
            _homes(site, each)
            for each in page.prototypes
            if each.name == site.name and _may_take(site, each, declarations)
        ]
        if any(home & scopes for home in homes):
            pages.certain.append(page)
        if any(home & scopes or not home for home in homes):
            pages.possible.append(page)
    return pages


def _homes(site: Site, prototype: Prototype) -> set[str]:
    """Where the headers declare what the page describes. Nothing, if that cannot be told."""
    if prototype.member and not prototype.scope:
        return set()
    return {each.scope for each in site.library.lookup.find(f"{prototype.scope}::{site.name}")}


def _may_take(site: Site, prototype: Prototype, declarations: list[Declaration]) -> bool:
    if (
        site.count is None
        or prototype.kind != "function"
        or declarations[0].kind is not Kind.FUNCTION
    ):
        return True
    required, total, is_variadic = _lengths(prototype.signature, site.name)
    if required <= site.count and (site.count <= total or is_variadic):
        return True
    # The pages leave out some of the headers' default arguments.
    return any(d.accepts(site.count) and len(d.parameters or ()) == total for d in declarations)


@lru_cache(maxsize=4096)
def _lengths(signature: str, name: str) -> tuple[int, int, bool]:
    listed = parameters(signature, name)
    required = sum("=" not in each and "..." not in each for each in listed)
    return required, len(listed), any("..." in each for each in listed)
