"""Checks one C++ file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from opref.checker.findings import Judged, Judgement, Outcome
from opref.checker.library import NAMESPACE, Library
from opref.checker.project.surroundings import Surroundings
from opref.checker.project.views import View, file_view
from opref.checker.rules.headers import judge_include
from opref.checker.rules.judge import judge
from opref.checker.rules.sites import Site
from opref.indexer.cpp.parser import DEVICE
from opref.indexer.cpp.records import ALWAYS, Excess, Include, ParsedFile, Reference


class Code:
    """A file in its project, for the chip of the library's settings."""

    def __init__(
        self, library: Library, around: Surroundings, path: str, text: str, parsed: ParsedFile
    ) -> None:
        self._library, self._around = library, around
        self._path, self._text, self._parsed = path, text, parsed
        self._chip = library.index.settings.chip
        around.project.offer(path, parsed)
        self._unit, self._guard = around.project.unit(path), around.project.guard(path)
        self._in_kernel = DEVICE.search(text) is not None
        self._is_ascend = self._in_kernel or self._unit.includes_library or NAMESPACE in text
        around.project.clock.restart()

    def check(self) -> Iterator[Judged | Excess]:
        """Raises LimitError when the time for one file is up."""
        clock = self._around.project.clock
        yield from self._parsed.excess
        for include in self._parsed.includes:
            clock.check()
            yield Judged.of_include(include, self.judge_include(include))
        if not self._is_ascend and not re.search(r"ascend|tiling", self._text, re.IGNORECASE):
            return
        known: dict[object, Judgement] = {}
        for reference in self._parsed.references:
            if (judgement := known.get(use := reference.without_place())) is None:
                clock.check()
                judgement = known[use] = judge(self.site(reference))
            if judgement is not Outcome.FOREIGN:
                yield Judged.of_reference(reference, judgement)

    def judge_include(self, include: Include) -> Judgement:
        include = include._replace(guard=include.guard.within(self._guard))
        judgement = judge_include(
            self._library, self._around.project, include, self._path, is_ascend=self._is_ascend
        )
        is_skipped = not include.guard.allows(self._chip) and judgement is not Outcome.FOREIGN
        return Outcome.OTHER_CHIP if is_skipped else judgement

    def site(self, reference: Reference) -> Site:
        if self._guard != ALWAYS:
            reference = reference._replace(guard=reference.guard.within(self._guard))
        return Site(self._view, reference, (self._chip,) if self._chip else (), self._in_kernel)

    @cached_property
    def _view(self) -> View:
        return file_view(self._library, self._around, self._unit, in_kernel=self._in_kernel)
