"""What an index holds, and what it could not make sense of."""

from __future__ import annotations

from typing import NamedTuple

from opref.indexer.files import CODE_SUFFIXES
from opref.query.index import DamagedIndexError, Index
from opref.repos.integrity import is_intact


class Counts(NamedTuple):
    pages: int
    #: Those of the pages that declare something.
    api_pages: int
    names: int
    code_files: int
    not_understood: int


class Problem(NamedTuple):
    source: str
    path: str
    reason: str


def verify(index: Index) -> None:
    """Finds the damage that a query's quick look cannot, such as a failing disk's."""
    if not is_intact(index.store, index.generation):
        raise DamagedIndexError(f"the files in {index.folder} do not match their checksums")


def count_contents(index: Index) -> Counts:
    def count(query: str) -> int:
        return int(index.db.execute(query).fetchone()[0])

    paths = [path for (path,) in index.db.execute("SELECT path FROM files")]
    return Counts(
        pages=sum(path.endswith(".md") for path in paths),
        api_pages=count("SELECT count(DISTINCT page) FROM api_names WHERE role = 'variant'"),
        names=count("SELECT count(DISTINCT name) FROM api_names WHERE role = 'variant'"),
        code_files=sum(path.endswith(tuple(CODE_SUFFIXES)) for path in paths),
        not_understood=len(problems(index)),
    )


def problems(index: Index) -> list[Problem]:
    """One for each file."""
    query = "SELECT source, path, group_concat(reason, '; ') FROM problems GROUP BY source, path"
    return [Problem(*row) for row in index.db.execute(query)]
