"""Checks one design document."""

from __future__ import annotations

import re
from collections.abc import Iterator

from opref.checker.designs import mentions, wording
from opref.checker.designs.layout import Piece, Span, pieces
from opref.checker.designs.mentions import Mention
from opref.checker.designs.names import judge_mention
from opref.checker.findings import Judged, Outcome, Problem
from opref.checker.library import NAMESPACE, Library
from opref.checker.project.surroundings import Surroundings
from opref.checker.project.units import Unit
from opref.checker.project.views import OPEN_LIBRARY, View
from opref.checker.rules.headers import judge_include
from opref.checker.rules.judge import judge
from opref.checker.rules.sites import Site
from opref.indexer.cpp.blanking import Lines, blank
from opref.indexer.cpp.limits import Allowance
from opref.indexer.cpp.macros import expand_macros
from opref.indexer.cpp.parser import parse
from opref.indexer.cpp.records import ALWAYS, Declaration, Excess, Kind, ParsedFile
from opref.query.synonyms import api_synonyms
from opref.repos.checking import Rule

_CPP = frozenset("cpp c++ c cc cxx h hpp asc ascendc ascend-c cce cuda".split())
#: Fences that may hold code or a sketch of it.
_PLAIN = frozenset(("", "text", "txt", "plain", "plaintext", "pseudo", "pseudocode"))


class Design:
    def __init__(self, library: Library, around: Surroundings, path: str, text: str) -> None:
        self._library, self._project, self._path = library, around.project, path
        self._lines = Lines(text)
        self._clock = around.project.clock
        self._clock.restart()
        found = list(pieces(text, self._clock))
        self._pieces = [each for each in found if isinstance(each, Piece)]
        self._excess = [each for each in found if isinstance(each, Excess)]
        allowance = Allowance(len(text))
        self._parsed = {
            piece.span.offset: self._parse(piece.span, allowance)
            for piece in self._pieces
            if _is_cpp(piece)
        }
        # What one block declares holds for the others, but for its variables.
        shared = [OPEN_LIBRARY] + [
            each
            for parsed in self._parsed.values()
            for each in parsed.declarations
            if each.kind not in (Kind.VARIABLE, Kind.OPAQUE) and not self._is_quoted(each)
        ]
        has_unread = any(each.excess for each in self._parsed.values())
        unit = Unit((), includes_library=True, has_unread=has_unread)
        self._view = View(library, around.for_designs, unit, shared)

    def target_field(self) -> str | None:
        return wording.target_field(self._pieces)

    def check(self, targets: tuple[str, ...]) -> Iterator[Judged | Excess]:
        """Raises LimitError when the time for one file is up."""
        yield from self._excess
        for piece in self._pieces:
            self._clock.check()
            if any(map(wording.warns_off, piece.context)):
                continue
            own = _narrowed(targets, wording.chips_named(" ".join(piece.context)))
            if piece.language is not None:
                yield from self._fence(piece, own)
                continue
            found = (
                mentions.in_table(piece, self._is_api)
                if piece.rows
                else mentions.in_prose(piece.span)
            )
            for mention in found:
                yield from self._mention(mention, own)

    def _parse(self, code: Span, allowance: Allowance) -> ParsedFile:
        self._clock.check()
        parsed = expand_macros(parse(code.text, allowance=allowance), allowance=allowance)
        above = self._lines.line(code.offset) - 1
        self._excess += [each._replace(line=each.line + above) for each in parsed.excess]
        return parsed

    def _is_api(self, name: str) -> bool:
        """Classes of all kinds have an Init, so only the library's free names are telling."""
        library = self._library
        return name in library.documented and any(map(library.is_free, library.named(name)))

    def _is_quoted(self, each: Declaration) -> bool:
        """A prototype that is copied from the pages declares nothing of the project's."""
        return (
            each.kind is Kind.FUNCTION
            and not each.is_definition
            and not each.scope
            and self._is_api(each.name)
        )

    def _mention(self, mention: Mention, targets: tuple[str, ...]) -> Iterator[Judged]:
        self._clock.check()
        written = "::".join(part.text for part in mention.parts)
        own = _narrowed(targets, mention.chips)
        for part, judgement in judge_mention(self._view, mention, own):
            line, column = self._lines.place(part.offset)
            yield Judged(part.text, written, line, column, judgement, range(line, line + 1))

    def _fence(self, piece: Piece, targets: tuple[str, ...]) -> Iterator[Judged]:
        if piece.language not in _CPP | _PLAIN:
            return
        first = self._lines.line(piece.span.offset) - 1
        parsed = self._parsed.get(piece.span.offset, ParsedFile())
        found = {
            (each.line, each.column): each for each in self._code(piece, parsed, targets, first)
        }
        # The grammar drops what it cannot make sense of, and sketches give it much of that.
        code = piece.span.text
        if parsed.unparsed or not _is_cpp(piece):
            visible = blank(code).bare if _is_cpp(piece) else code
            sketch = Span(piece.span.offset, "" if "#if 0" in code else visible)
            for mention in mentions.qualified_in(sketch):
                guard = parsed.guard_at(self._lines.line(mention.parts[0].offset) - first)
                if guard == ALWAYS:
                    for each in self._mention(mention, targets):
                        found.setdefault((each.line, each.column), each)
        excused = _counter_examples(code, targets, is_cpp=_is_cpp(piece))
        yield from (each for each in found.values() if each.line - first not in excused)

    def _code(
        self, piece: Piece, parsed: ParsedFile, targets: tuple[str, ...], first: int
    ) -> Iterator[Judged]:
        for include in parsed.includes:
            self._clock.check()
            judgement = judge_include(
                self._library, self._project, include, self._path, is_ascend=True
            )
            yield Judged.of_include(include._replace(line=include.line + first), judgement)
        variables = [each for each in parsed.declarations if each.kind is Kind.VARIABLE]
        view = self._view.extended(variables)
        for each in parsed.references:
            self._clock.check()
            reference = each._replace(
                line=each.line + first,
                first_line=each.first_line + first,
                last_line=each.last_line + first,
                on_device=True,
            )
            site = Site(view, reference, targets, in_kernel=True, in_design=True)
            judgement = judge(site)
            if site.is_plain and isinstance(judgement, Problem):
                judgement = _in_sketch(site, judgement)
            yield Judged.of_reference(reference, judgement)


def _in_sketch(site: Site, problem: Problem) -> Problem | Outcome:
    """A plain name in a design may be a function yet to be written, or mathematics."""
    if problem.rule in (Rule.UNSUPPORTED_CHIP, Rule.UNSUPPORTED_DTYPE) or not problem.is_fault:
        return problem
    first = site.argument_types[:1]
    takes_tensor = any(
        each.kind is Kind.CLASS and each.arguments for types in first for each in types
    )
    is_c_api = site.name.startswith(site.library.prefixes)
    if problem.rule is Rule.WRONG_NAMESPACE or not site.is_call:
        return Outcome.UNCHECKED
    if is_c_api or (takes_tensor and problem.rule is not Rule.UNKNOWN_API):
        return problem
    is_near = problem.rule is not Rule.UNKNOWN_API or bool(api_synonyms(site.name))
    is_whole_call = (site.count or 0) >= 3 and problem.rule is not Rule.ARGUMENT_COUNT
    return (
        problem._replace(certain=False)
        if is_near and (takes_tensor or is_whole_call)
        else Outcome.UNCHECKED
    )


def _is_cpp(piece: Piece) -> bool:
    if piece.language in _PLAIN:
        return f"{NAMESPACE}::" in piece.span.text and bool(re.search(r"\);", piece.span.text))
    return piece.language in _CPP


def _narrowed(targets: tuple[str, ...], named: tuple[str, ...]) -> tuple[str, ...]:
    """Text that speaks of another chip makes no claim about the target."""
    return targets if set(named) <= set(targets) else ()


def _counter_examples(code: str, targets: tuple[str, ...], *, is_cpp: bool) -> set[int]:
    """The lines that a comment marks as wrong: its own, or those down to the next gap."""
    found = set()
    holds = False
    for number, line in enumerate(code.split("\n"), 1):
        before, mark, comment = line.partition("//")
        remark = comment if is_cpp else line
        is_marked = (
            wording.warns_off(remark) or _narrowed(targets, wording.chips_named(remark)) != targets
        )
        if not before.strip():
            holds = bool(mark) and is_marked
        if holds or is_marked:
            found.add(number)
    return found
