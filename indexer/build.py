"""Builds one index from the sources on disk."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from opref.indexer import catalogue
from opref.indexer.api.headers import correct_scopes
from opref.indexer.api.model import ApiPage
from opref.indexer.api.pages import read_api_pages
from opref.indexer.api.words import add_words
from opref.indexer.files import CODE_SUFFIXES, SourceFile
from opref.indexer.fulltext.write import write_fulltext
from opref.indexer.markdown.model import Document
from opref.indexer.markdown.parse import read_page
from opref.indexer.material import Key, Material, of_source, without_libraries
from opref.indexer.operators.library import Library, problems_of, read_operators
from opref.indexer.operators.pages import without_example
from opref.indexer.operators.stories import with_stories
from opref.indexer.operators.tables import add_operators
from opref.indexer.renames import add_renames
from opref.indexer.samples import add_samples
from opref.indexer.schema import CATALOGUE, FORMAT, TABLES
from opref.indexer.symbols.extract import extract
from opref.indexer.symbols.tables import add_symbols
from opref.indexer.workers import spread
from opref.repos.checkout import Checkout
from opref.repos.errors import InputError, SetupError
from opref.repos.progress import Progress
from opref.repos.sources import DEVKIT, is_library

T = TypeVar("T")
_Documents = Mapping[Key, Document]


class IndexBuilder:
    format = FORMAT

    def __call__(self, checkouts: Sequence[Checkout], folder: Path, progress: Progress) -> None:
        material = Material(checkouts, progress)
        try:
            with closing(sqlite3.connect(folder / CATALOGUE)) as db:
                # The folder is published only when whole, so a journal would protect nothing.
                db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + TABLES)
                _write(db, folder, material, progress)
                db.commit()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            raise SetupError(
                "disk-full",
                f"the index could not be written to {folder.parent}: {error}",
                "Free some room, or set OPREF_HOME to another disk, and sync again.",
            ) from error


def _write(db: sqlite3.Connection, folder: Path, material: Material, progress: Progress) -> None:
    catalogue.add_files(db, material.texts)
    # The code comes first, so that its memory is free again for the pages.
    progress.step("Indexing source code")
    code = [file for file in material.files(*CODE_SUFFIXES) if not is_library(file.source)]
    add_symbols(db, _parsed(extract, code, progress))
    progress.step("Reading pages")
    documents = _read_pages(material, progress)
    catalogue.add_figures(db, documents)
    catalogue.add_problems(db, material.problems)
    progress.step("Indexing API pages")
    pages = _add_api(db, of_source(documents, DEVKIT.name), of_source(material.texts, DEVKIT.name))
    progress.step("Indexing samples")
    add_samples(db, without_libraries(documents), without_libraries(material.texts))
    if material.libraries:
        progress.step("Indexing operators")
        _add_libraries(db, material, documents)
    progress.step("Indexing text")
    searched = {
        key: without_example(page) if key[0] in material.libraries else page
        for key, page in documents.items()
    }
    write_fulltext(folder, db, searched, {page.path: page for page in pages})


def _parsed(
    parse: Callable[[SourceFile], T], files: Sequence[SourceFile], progress: Progress
) -> Iterator[T]:
    for done, result in enumerate(spread(parse, files), 1):
        progress.advance(done, len(files))
        yield result


def _read_pages(material: Material, progress: Progress) -> _Documents:
    files, documents = material.files(".md"), {}
    for file, (document, why) in zip(files, _parsed(read_page, files, progress), strict=True):
        documents[file.source, file.path] = document
        if why:
            material.problems.append((file.source, file.path, f"read as plain text: {why}"))
    return documents


def _add_api(
    db: sqlite3.Connection, documents: Mapping[str, Document], texts: Mapping[str, str]
) -> list[ApiPage]:
    pages = correct_scopes(db, read_api_pages(documents, texts))
    catalogue.add_api_pages(db, pages)
    add_words(db, texts)
    add_renames(db, documents, pages)
    catalogue.add_problems(db, ((DEVKIT.name, p.path, why) for p in pages for why in p.problems))
    return pages


def _add_libraries(db: sqlite3.Connection, material: Material, documents: _Documents) -> None:
    operators = []
    for name, paths in material.libraries.items():
        texts, pages = of_source(material.texts, name), of_source(documents, name)
        found = read_operators(Library(name, paths, texts, pages))
        if not found:
            raise InputError(
                "wrong-source",
                f"the files given for {name} hold no operators",
                f"Give the root of a copy of {name}, the folder above its categories.",
            )
        operators += found
    add_operators(db, with_stories(operators, without_libraries(documents)))
    catalogue.add_problems(db, ((o.source, *why) for o in operators for why in problems_of(o)))
