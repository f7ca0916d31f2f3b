"""Finds the phrases of the glossary and the synonym table in a text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from opref.indexer.fulltext import rules
from opref.indexer.fulltext.words import Unit, plain_name, units, whole

#: What a phrase can stand for. These marks start no literal term.
FILLER = "-"
CONCEPT = "="
API = "@"

#: A key's meanings. They are empty if it only begins a phrase, and None if it does not even that.
LookUp = Callable[[str], Sequence[str] | None]


class Match(NamedTuple):
    """A phrase among a clause's units."""

    start: int
    stop: int
    meanings: Sequence[str]


def api_term(name: str) -> str:
    """The term of the pages that declare a name, or are examples of it."""
    return API + plain_name(name)


def spellings(phrase: str) -> set[str]:
    """The keys of a phrase: as separate words, and run together as in an identifier."""
    found = units(phrase)
    if not phrase.isascii():
        return {"".join(unit.stem for unit in found)}
    return {"".join(unit.stem for unit in found), whole("".join(phrase.split()))}


def read_phrases() -> dict[str, list[str]]:
    """Each phrase's key, with its meanings."""
    meanings: dict[str, list[str]] = {}

    def add(phrases: Iterable[str], terms: Sequence[str]) -> None:
        for key in sorted({key for phrase in phrases for key in spellings(phrase)}):
            meanings.setdefault(key, []).extend(terms)

    filler, groups = rules.glossary()
    for number, group in enumerate(groups):
        add(group, [f"{CONCEPT}{number}"])
    add(filler, [FILLER])
    for names, words in rules.api_synonyms():
        add(words, [api_term(name) for name in names])
    return meanings


def read_jobs(phrases: Mapping[str, Sequence[str]]) -> dict[tuple[str, ...], list[str]]:
    """The synonym table's phrases of several ideas, as those ideas in no order, with their APIs.

    So `multiply by scalar` also answers 每个元素乘以一个标量.
    """
    look_up = with_prefixes(phrases).get
    jobs: dict[tuple[str, ...], list[str]] = {}
    for names, wordings in rules.api_synonyms():
        for wording in wordings:
            found = units(wording)
            if found[-1].part:  # An identifier is a name, not a description.
                continue
            parts = {terms[0] for terms, _ in ideas(found, find_phrases(found, look_up))}
            if len(parts) > 1 and not any(len(part) == 1 for part in parts):
                jobs.setdefault(tuple(sorted(parts)), []).extend(map(api_term, names))
    return jobs


def ideas(found: Sequence[Unit], matches: Iterable[Match]) -> Iterator[tuple[Sequence[str], range]]:
    """The glossary's phrases, and the words that are in none, without the filler."""
    left = set(range(len(found)))
    for match, inside in segment(found, without_apis(matches)):
        if not inside:
            left.difference_update(range(match.start, match.stop))
            if match.meanings[0] != FILLER:
                yield match.meanings, range(match.start, match.stop)
    for place in sorted(left):
        yield [found[place].stem], range(place, place + 1)


def with_prefixes(meanings: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Adds each key's beginnings, without a meaning, so that a scan knows when to stop."""
    prefixes: dict[str, Sequence[str]] = {
        key[:length]: () for key in meanings for length in range(1, len(key))
    }
    return prefixes | dict(meanings)


def find_phrases(found: Sequence[Unit], look_up: LookUp) -> list[Match]:
    """Every phrase among the units, overlapping or not."""
    stems = [unit.stem for unit in found]
    matches = []
    for start, key in enumerate(stems):
        stop = start + 1
        while (meanings := look_up(key)) is not None:
            if meanings:
                matches.append(Match(start, stop, meanings))
            if stop == len(stems):
                break
            key += stems[stop]  # noqa: PLW2901
            stop += 1
    return matches


def segment(found: Sequence[Unit], matches: Iterable[Match]) -> Iterator[tuple[Match, bool]]:
    """The phrases that a reader would see, each with whether it lies inside a longer one.

    The longest wins, then the last: Chinese puts the head of a compound at its end. So 对数据 holds
    数据 and not 对数, and the 行 of 执行 is no row.
    """
    owners: list[Match | None] = [None] * len(found)
    for match in sorted(matches, key=lambda match: (match.start - match.stop, -match.start)):
        first, last = owners[match.start], owners[match.stop - 1]
        if first is None and last is None:
            owners[match.start : match.stop] = [match] * (match.stop - match.start)
            yield match, False
        elif first is last and not (match.stop - match.start == 1 and found[match.start].chinese):
            yield match, True


def without_apis(matches: Iterable[Match]) -> Iterator[Match]:
    """The glossary's phrases alone."""
    for start, stop, meanings in matches:
        if found := concepts(meanings):
            yield Match(start, stop, found)


def concepts(meanings: Iterable[str]) -> list[str]:
    return [term for term in meanings if term[0] != API]
