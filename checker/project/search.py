"""Looks through a whole project for a name, before it is reported as nobody's.

Include paths are guessed, so a header may be compiled with a file that it seems not to be.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial

from opref.checker.library import NAMESPACE
from opref.checker.project.trees import is_header
from opref.checker.project.units import Project
from opref.indexer.cpp.records import Declaration

#: What stands before a name that is only being used.
_USE = re.compile(rb"(?:[;=(!+\-/?:|.)\[]|->|\breturn|\belse)\s*\Z")
_CALL = re.compile(rb"\s*[(<]")
_TYPE_KEYWORD = re.compile(
    rb"\b(?:class|typename|struct|union|enum|using|namespace|define)\s+\Z|[A-Z]\(\Z"
)
_AFTER_TYPE = re.compile(rb"(?:\w(?<!return)(?<!else)\s+|\S>\s+|\w[*&]\s*|\s[*&])\Z")
_REOPENS_LIBRARY = re.compile(rf"namespace\s+{NAMESPACE}\s*[{{:]".encode())
_WORD = re.compile(rb"\w+")
_CONTEXT = 80
#: After so many names, an index of the project's words has cost less than reading it for each.
_NAMES_WITHOUT_INDEX = 100


class Search:
    def __init__(self, project: Project, *, sources_too: bool) -> None:
        """Another source file's names are its own, but a design may speak of them."""
        self._project = project
        self.declarations = cache(self._declarations)
        self._holding = cache(self._find_holding)
        self._written_in = cache(self._is_written)
        self._by_name = cache(self._group_by_name)
        self._sources_too = sources_too
        self._names_sought = 0

    def may_declare(self, name: str, is_called: bool, unit: Iterable[str]) -> bool:
        """Whether the name is written anywhere that could be its declaration, parsed or not."""
        word, data = name.encode(), self._project.tree.data
        is_written = partial(self._written_in, name, is_called)
        return any(is_written(path) for path in unit if word in data(path)) or any(
            map(is_written, self._holding(name))
        )

    def _declarations(self, name: str) -> list[Declaration]:
        paths = [
            path
            for path in self._holding(name)
            if not all(called and _USE.search(at) for at, called in self._occurrences(name, path))
        ]
        found: list[Declaration] = []
        for path in dict.fromkeys([*paths, *self._pasting]):
            found += self._by_name(path).get(name, ())
        return found

    def _group_by_name(self, path: str) -> dict[str, list[Declaration]]:
        found = defaultdict(list)
        for each in self._project.expanded(path, self._project.macros(path)):
            found[each.name].append(each)
        return found

    @cached_property
    def _paths(self) -> list[str]:
        return [path for path in self._project.tree.paths if self._sources_too or is_header(path)]

    @cached_property
    def _pasting(self) -> list[str]:
        """The files that may add names to the library which are written nowhere."""
        data = self._project.tree.data
        return [p for p in self._paths if b"##" in data(p) and _REOPENS_LIBRARY.search(data(p))]

    @cached_property
    def _words(self) -> dict[bytes, list[str]]:
        found = defaultdict(list)
        for path in self._paths:
            for word in set(_WORD.findall(self._project.tree.data(path))):
                found[word].append(path)
        return found

    def _find_holding(self, name: str) -> list[str]:
        """At least the files in which the name is a word."""
        self._names_sought += 1
        word, data = name.encode(), self._project.tree.data
        with self._project.clock.paused():
            if self._names_sought > _NAMES_WITHOUT_INDEX:
                return self._words.get(word, [])
            return [path for path in self._paths if word in data(path)]

    def _is_written(self, name: str, is_called: bool, path: str) -> bool:
        for before, has_brackets in self._occurrences(name, path):
            line = before.rpartition(b"\n")[2]
            if b"//" in line or line.lstrip().startswith((b"* ", b"/*")):
                continue
            if is_called and (not has_brackets or _AFTER_TYPE.search(line)):
                return True
            if _TYPE_KEYWORD.search(before):
                return True
        return False

    def _occurrences(self, name: str, path: str) -> Iterator[tuple[bytes, bool]]:
        """What comes before each, and whether a bracket follows."""
        data, word = self._project.tree.data(path), name.encode()
        for match in re.finditer(rb"%b(?<!\w%b)(?!\w)" % ((re.escape(word),) * 2), data):
            before = data[max(0, match.start() - _CONTEXT) : match.start()]
            yield before, _CALL.match(data, match.end()) is not None
