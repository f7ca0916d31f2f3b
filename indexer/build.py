"""Builds one index from the sources on disk."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from opref.indexer import catalogue
from opref.indexer.api.contents import api_root
from opref.indexer.api.headers import correct_scopes
from opref.indexer.api.pages import read_api_pages
from opref.indexer.files import CODE_SUFFIXES, MAX_FILE_BYTES, SourceFile, indexed_paths
from opref.indexer.fulltext.write import write_fulltext
from opref.indexer.markdown.model import Document
from opref.indexer.markdown.parse import parse_document, plain_document
from opref.indexer.operators import layout
from opref.indexer.operators.library import Library, problems_of, read_operators
from opref.indexer.operators.pages import without_example
from opref.indexer.operators.stories import with_stories
from opref.indexer.operators.tables import add_operators
from opref.indexer.renames import add_renames
from opref.indexer.samples import add_samples
from opref.indexer.schema import CATALOGUE, FORMAT, TABLES
from opref.indexer.symbols import add_symbols
from opref.repos.checkout import Checkout
from opref.repos.errors import InputError, SetupError
from opref.repos.progress import Progress
from opref.repos.sources import DEVKIT, is_library
from opref.repos.text import decode

T = TypeVar("T")


@dataclass
class Material:
    """The sources' files, keyed by source and path."""

    texts: dict[tuple[str, str], str] = field(default_factory=dict)
    documents: dict[tuple[str, str], Document] = field(default_factory=dict)
    #: The paths of each operator library. Most of its code is listed, but not read.
    libraries: dict[str, list[str]] = field(default_factory=dict)
    #: Source, path and reason, for each file that was not fully understood.
    problems: list[tuple[str, str, str]] = field(default_factory=list)


class IndexBuilder:
    format = FORMAT

    def __call__(self, checkouts: Sequence[Checkout], folder: Path, progress: Progress) -> None:
        material = Material()
        listed = [(checkout, _list(checkout)) for checkout in checkouts]
        for checkout, paths in listed:
            progress.step(f"Reading {checkout.name}")
            if is_library(checkout.name):
                material.libraries[checkout.name] = paths
            for done, path in enumerate(paths, 1):
                if checkout.name not in material.libraries or layout.is_read(path):
                    _read(checkout, path, material)
                progress.advance(done, len(paths))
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
    progress.step("Indexing source code")
    add_symbols(db, _code_files(material, progress))
    progress.step("Indexing API pages")
    documents = _of_source(material.documents, DEVKIT.name)
    texts = {path: material.texts[DEVKIT.name, path] for path in documents}
    pages = correct_scopes(db, read_api_pages(documents, texts))
    catalogue.add_figures(db, material.documents)
    catalogue.add_api_pages(db, pages)
    catalogue.add_words(db, _of_source(material.texts, DEVKIT.name))
    add_renames(db, documents, pages)
    catalogue.add_problems(db, material.problems)
    catalogue.add_problems(db, ((DEVKIT.name, p.path, why) for p in pages for why in p.problems))
    progress.step("Indexing samples")
    add_samples(db, _without_libraries(material.documents), _without_libraries(material.texts))
    if material.libraries:
        progress.step("Indexing operators")
        _add_libraries(db, material)
    progress.step("Indexing text")
    searched = {
        key: without_example(page) if key[0] in material.libraries else page
        for key, page in material.documents.items()
    }
    write_fulltext(folder, db, searched, {page.path: page for page in pages})


def _add_libraries(db: sqlite3.Connection, material: Material) -> None:
    operators = []
    for name, paths in material.libraries.items():
        texts, documents = _of_source(material.texts, name), _of_source(material.documents, name)
        found = read_operators(Library(name, paths, texts, documents))
        if not found:
            raise InputError(
                "wrong-source",
                f"the files given for {name} hold no operators",
                f"Give the root of a copy of {name}, the folder above its categories.",
            )
        operators += found
    add_operators(db, with_stories(operators, _without_libraries(material.documents)))
    catalogue.add_problems(db, ((o.source, *why) for o in operators for why in problems_of(o)))


def _of_source(files: Mapping[tuple[str, str], T], name: str) -> dict[str, T]:
    return {path: each for (source, path), each in files.items() if source == name}


def _without_libraries(files: Mapping[tuple[str, str], T]) -> dict[tuple[str, str], T]:
    """An operator library is no evidence of what asc-devkit declares, nor a set of samples."""
    return {key: each for key, each in files.items() if not is_library(key[0])}


def _code_files(material: Material, progress: Progress) -> Iterator[SourceFile]:
    keys = [
        key for key in _without_libraries(material.texts) if key[1].endswith(tuple(CODE_SUFFIXES))
    ]
    for done, key in enumerate(keys, 1):
        yield SourceFile(*key, material.texts[key])
        progress.advance(done, len(keys))


def _list(checkout: Checkout) -> list[str]:
    paths = list(indexed_paths(checkout.root))
    if is_library(checkout.name):
        paths = list(filter(layout.is_listed, paths))
    if checkout.name == DEVKIT.name and api_root(paths) is None:
        lacks = "API pages (docs/zh/api or docs/api)"
    elif not any(path.endswith(".md") for path in paths):
        lacks = "Markdown pages"
    else:
        return paths
    raise InputError(
        "wrong-source",
        f"{checkout.root} does not look like {checkout.name}: it has no {lacks}",
        f"Give the root of a copy of {checkout.name}.",
    )


def _read(checkout: Checkout, path: str, material: Material) -> None:
    def problem(reason: str) -> None:
        material.problems.append((checkout.name, path.encode(errors="replace").decode(), reason))

    try:
        path.encode()
        with (checkout.root / path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except UnicodeError:
        return problem("left out: its name is not UTF-8")
    except OSError as error:
        return problem(f"left out: {error.strerror}")
    if len(data) > MAX_FILE_BYTES:
        return problem(f"left out: larger than {MAX_FILE_BYTES >> 20} MB")
    text = material.texts[checkout.name, path] = decode(data)
    if path.endswith(".md"):
        try:
            document = parse_document(path, text)
        except Exception as error:  # Whatever went wrong, the page stays searchable.
            problem(f"read as plain text: {error!r}")
            document = plain_document(path, text)
        material.documents[checkout.name, path] = document
    return None
