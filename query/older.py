"""Reads an index of format 1 as one of today's, so that an upgrade costs its user no rebuild."""

from __future__ import annotations

import sqlite3
from typing import Any

from opref.indexer.api.model import ApiPage, page_to_json, parts_from_json
from opref.indexer.api.parts import with_rows_apart
from opref.indexer.api.words import add_words
from opref.indexer.schema import unpack_text
from opref.repos.sources import DEVKIT


def upgraded_page(record: list[Any]) -> list[Any]:
    """Format 1 has the parts among the fields, and a support section as one part."""
    page = ApiPage(*record)
    parts = parts_from_json(page.parts)
    return page_to_json(page._replace(parts=with_rows_apart(parts)))


def lend_words(db: sqlite3.Connection) -> None:
    """Format 1 lacks the tables of words. They are made in memory, for this connection."""
    if db.execute("SELECT 1 FROM temp.sqlite_master").fetchone():
        return
    db.execute("PRAGMA temp_store = MEMORY")
    query = """SELECT path, text FROM files
        WHERE source = ? AND (path GLOB 'docs/*' OR path GLOB 'examples/*/op_host/*')"""
    rows = db.execute(query, (DEVKIT.name,))
    add_words(db, {path: unpack_text(text) for path, text in rows}, "temp")
