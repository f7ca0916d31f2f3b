"""What is searched: one entry for a page and its translations, with its text sorted by role."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from opref.indexer.api.model import ApiPage
from opref.indexer.fulltext import rules
from opref.indexer.fulltext.passages import Passage, lead_of, passages_of
from opref.indexer.markdown.model import Block, Document
from opref.indexer.markdown.scopes import plain
from opref.indexer.material import Key
from opref.repos.sources import DEVKIT

_LANGUAGE_SUFFIX = re.compile(r"[_.-](en|cn|zh)(?=\.md$)", re.IGNORECASE)
_LANGUAGE_FOLDER = re.compile(r"(?<![^/])(en|zh)/")
_ENGLISH = re.compile(r"[_.-]en\.md$|(?<![^/])en/", re.IGNORECASE)
#: Upstream's counters: `03_basic_api`, `Add-20`.
_COUNTER = re.compile(r"(?<![^/])\d+_|-\d+$")
_MAX_DESCRIPTION = 300
#: A page with less text than this only heads a chapter.
_STUB_CHARS = 60


class Edition(NamedTuple):
    """A page in one language."""

    path: str
    title: str
    english: bool
    lead: str
    blocks: Sequence[Block]
    passages: Sequence[Passage]


class Entry(NamedTuple):
    source: str
    #: The original first, then its translations.
    editions: Sequence[Edition]
    shelf: rules.Shelf
    #: The name of its file, or of its folder if it is a README.
    name: str
    #: The folders or chapters that hold it, the nearest last.
    place: Sequence[str]
    #: What the pages that list it say about it.
    descriptions: Sequence[str]
    #: The share of its text that only points to other pages.
    pointing: float
    api: ApiPage | None


def read_entries(
    documents: Mapping[Key, Document], api_pages: Mapping[str, ApiPage]
) -> Iterator[Entry]:
    twins: dict[Key, list[Document]] = defaultdict(list)
    descriptions: dict[Key, dict[str, None]] = defaultdict(dict)
    for (source, path), document in sorted(documents.items()):
        twins[source, _neutral(path)].append(document)
        for target, text in _descriptions(document):
            descriptions[source, _neutral(target)][text] = None
    shelves = rules.shelves()
    for (source, neutral), pages in twins.items():
        pages.sort(key=lambda page: bool(_ENGLISH.search(page.path)))
        path = pages[0].path
        api = api_pages.get(path) if source == DEVKIT.name else None
        *folders, name = _COUNTER.sub("", neutral.removesuffix(".md")).split("/")
        if name == "README" and folders:
            name = folders.pop()
        yield Entry(
            source,
            [_edition(page, api) for page in pages],
            next(shelf for shelf in shelves if _holds(shelf, f"{source}/{path}")),
            name,
            api.trail if api and api.trail else folders[1:],
            list(descriptions.get((source, neutral), ())),
            _pointing(pages[0]),
            api,
        )


def _neutral(path: str) -> str:
    """The path that a page shares with its translations. A folder stands for its README."""
    if not path.endswith(".md"):
        path = posixpath.join(path, "README.md")
    return _LANGUAGE_FOLDER.sub("", _LANGUAGE_SUFFIX.sub("", path))


def _holds(shelf: rules.Shelf, path: str) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in shelf.patterns)


def _edition(page: Document, api: ApiPage | None) -> Edition:
    own = api if api and api.path == page.path else None
    english = bool(_ENGLISH.search(page.path))
    lead, passages = lead_of(page, own), passages_of(page, own)
    return Edition(page.path, page.title, english, lead, page.blocks, passages)


def _listed(block: Block) -> str | None:
    """The page that a block stands for in a list of pages."""
    if block.kind not in ("row", "item", "heading") or not block.links:
        return None
    label, target = block.links[0]
    opening = " ".join(block.cells[:2]) if block.cells else block.text[: len(label) + 4]
    return target.partition("#")[0] if label in opening and "://" not in target else None


def _descriptions(document: Document) -> Iterator[tuple[str, str]]:
    for block, following in zip(document.blocks, [*document.blocks[1:], None], strict=False):
        target = _listed(block)
        if not target or target == document.path or len(block.links) > 1:
            continue
        said = following if block.kind == "heading" else block
        if said and said.kind != "heading":
            text = plain(said.content).replace(block.links[0][0], "", 1).strip(" |")
            if text:
                yield target, text[:_MAX_DESCRIPTION]


def _pointing(document: Document) -> float:
    pointing = total = 0
    under_link = False
    for block in document.blocks:
        listed = _listed(block) is not None
        size = len(block.content)
        total += size
        pointing += size if listed or under_link else 0
        under_link = listed and block.kind == "heading"
    return pointing / total if total >= _STUB_CHARS else 1.0
