"""What the other synced CANN versions know of a name."""

from __future__ import annotations

import sqlite3
from contextlib import closing, suppress

from opref.indexer.api.model import VARIANT
from opref.indexer.schema import READABLE_FORMATS
from opref.query.api import lookup
from opref.query.index import Index


def versions_with(index: Index, name: str, qualifier: str) -> list[str]:
    """The synced versions, other than this one, in which a page declares it."""
    found = []
    for generation in index.store.generations() if index.cann != "demo" else ():
        if generation.cann != index.cann and generation.format in READABLE_FORMATS:
            # A damaged index is mended when it is asked itself.
            with suppress(sqlite3.Error), closing(Index(generation, index.settings)) as other:
                rows = lookup.rows_named(other, name)
                rows = [row for row in rows if (row.name, row.role) == (name, VARIANT)]
                if lookup.within(other, rows, qualifier, any_case=False) if qualifier else rows:
                    found.append(generation.cann)
    return list(dict.fromkeys(found))
