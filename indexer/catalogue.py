"""Fills the catalogue's core tables."""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from opref.indexer.api.model import ApiPage, page_to_json
from opref.indexer.api.names import entries
from opref.indexer.markdown.model import Document, page_stem
from opref.indexer.schema import pack_record, pack_text

_WORD = re.compile(r"\b[A-Za-z_]\w*", re.A)
#: The older pages give every cell and paragraph a name of its own.
_ATTRIBUTE = re.compile(r' (?:name|id|class|headers)="[^"\n]*"')
_SHOWS_HOST_CODE = re.compile(r"docs/.*\.md|examples/.*/op_host/.*")
_POINTER_CALL = re.compile(r"->([A-Z]\w*)[(<]", re.A)


def add_files(db: sqlite3.Connection, texts: Mapping[tuple[str, str], str]) -> None:
    db.executemany(
        "INSERT INTO files (source, path, text) VALUES (?, ?, ?)",
        ((source, path, pack_text(text)) for (source, path), text in texts.items()),
    )


def add_figures(db: sqlite3.Connection, documents: Mapping[tuple[str, str], Document]) -> None:
    db.executemany(
        "INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (source, path, number, *figure)
            for (source, path), document in documents.items()
            for number, figure in enumerate(document.figures, 1)
        ),
    )


def add_api_pages(db: sqlite3.Connection, pages: Iterable[ApiPage]) -> None:
    for number, page in enumerate(pages, 1):
        stem = unicodedata.normalize("NFKC", page_stem(page.path)).lower()
        db.execute(
            "INSERT INTO api_pages VALUES (?, ?, ?, ?, ?, ?)",
            (number, page.path, page.kind, page.title, stem, pack_record(page_to_json(page))),
        )
        db.executemany(
            "INSERT INTO api_names VALUES (?, ?, ?, ?, ?)",
            ((entry.name.lower(), *entry, number) for entry in sorted(entries(page))),
        )


def add_words(db: sqlite3.Connection, texts: Mapping[str, str]) -> None:
    """For names that no page declares. `texts` are asc-devkit's, and its pages are in the table."""
    pages = defaultdict(list)
    query = "SELECT id, path FROM api_pages WHERE kind != 'links' ORDER BY id"
    for number, path in db.execute(query):
        for word in set(_WORD.findall(_ATTRIBUTE.sub("", texts[path]).replace("\\_", "_"))):
            pages[word].append(str(number))
    rows = ((word, " ".join(pages[word])) for word in sorted(pages))
    db.executemany("INSERT INTO api_words VALUES (?, ?)", rows)
    for path in sorted(filter(_SHOWS_HOST_CODE.fullmatch, texts)):
        for call in _POINTER_CALL.finditer(texts[path]):
            place = call[1], path, texts[path].count("\n", 0, call.start()) + 1
            db.execute("INSERT OR IGNORE INTO pointer_calls VALUES (?, ?, ?)", place)


def add_problems(db: sqlite3.Connection, problems: Iterable[tuple[str, str, str]]) -> None:
    db.executemany("INSERT INTO problems VALUES (?, ?, ?)", problems)
