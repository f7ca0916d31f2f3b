"""How strongly each term speaks for an entry: BM25 over fields, worked out once at index time."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from opref.indexer.fulltext import vocabulary, words
from opref.indexer.fulltext.entries import Edition, Entry
from opref.indexer.fulltext.terms import Analyser


class Field(NamedTuple):
    weight: float
    #: In characters of Chinese.
    usual_length: int
    #: From 0 to 1: how much a longer text is discounted.
    discount: float

    def share(self, length: float) -> float:
        """What one mention counts in a text of this length."""
        return self.weight / (1 - self.discount + self.discount * length / self.usual_length)


# A page's head says what it is about; its body may mention anything. Each saturates on its own.
_TITLE = Field(2.2, 16, 0.4)
_LEAD = Field(1.7, 150, 0.5)
_DESCRIPTION = Field(1.0, 100, 0.5)
_PLACE = 1.0
_HEAD_SATURATION = 2.5
_BODY = Field(1.0, 3000, 0.7)
_HEADING = 2.0
_CODE = 0.3
_BODY_SATURATION = 4.0
_BODY_SHARE = 0.6
#: An English text takes this many characters for one of Chinese with its identifiers.
_ENGLISH_LENGTH = 2.2
#: A page with a translation has two chances to match, where the others have one.
_TRANSLATION = 0.85

# How much a page counts for an API's name.
_ITS_TITLE, _IN_ITS_TITLE, _DECLARES_IT, _EXAMPLE_OF_IT = 1.0, 0.9, 0.7, 0.5

# A page's standing. The SIMT and C families have a page for every data type of every operation.
_FAMILIES = {"simt": 0.82, "c": 0.8, "tensor": 0.8, "aicpu": 0.8}
_POINTING = 0.5
_OUTDATED = 0.7
_HELPER = 0.8
#: A variant that fewer chips have than another is the special case, such as a rare copy path.
_NARROWER = 0.8
#: The host-side functions that size an API's buffers.
HELPER_NAME = re.compile(r"Get\w+Tmp\w*Size|Get\w+TilingInfo")


class Weigher:
    def __init__(self, phrases: Mapping[str, Sequence[str]], api_names: Iterable[str]) -> None:
        self._terms = Analyser(phrases).terms
        self._api_terms = {vocabulary.api_term(name) for name in api_names}

    def postings(self, entry: Entry) -> Iterator[tuple[str, float, int]]:
        """Each term, its weight, and a bit for each passage that holds it, in any edition."""
        weights: dict[str, float] = {}
        passages: dict[str, int] = defaultdict(int)
        first = 0
        for edition in entry.editions:
            head, body = self._head(entry, edition), self._body(edition, passages, first)
            share = _TRANSLATION if first else 1.0
            first += len(edition.passages)
            for term in head.keys() | body.keys():
                up, down = head.get(term, 0.0), body.get(term, 0.0)
                weight = up / (up + _HEAD_SATURATION)
                weight += _BODY_SHARE * down / (down + _BODY_SATURATION)
                weights[term] = max(share * weight, weights.get(term, 0.0))
        weights.update(self._apis(entry))
        return ((term, weight, passages.get(term, 0)) for term, weight in weights.items())

    def _head(self, entry: Entry, edition: Edition) -> dict[str, float]:
        """What the page is about, by its own account and by that of the pages that list it."""
        counts: dict[str, float] = defaultdict(float)
        scale = _ENGLISH_LENGTH if edition.english else 1
        names = entry.api.names if entry.api and entry.api.kind == "api" else []
        described = "\n".join(
            text for text in entry.descriptions if text.isascii() == edition.english
        )
        for field, text, length in (
            (_TITLE, "\n".join([edition.title, entry.name, *names]), len(edition.title)),
            (_LEAD, edition.lead, len(edition.lead)),
            (_DESCRIPTION, described, len(described)),
        ):
            share = field.share(max(length / scale, field.usual_length / 2))
            for term in set(self._terms(text)):
                counts[term] += share
        for term in set(self._terms("\n".join(entry.place))):
            counts[term] += _PLACE
        return counts

    def _body(self, edition: Edition, passages: dict[str, int], first: int) -> dict[str, float]:
        counts: dict[str, float] = defaultdict(float)
        length = 0.0
        for number, passage in enumerate(edition.passages, first):
            prose = "\n".join(block.content for block in passage.blocks if block.kind != "code")
            code = "\n".join(block.text for block in passage.blocks if block.kind == "code")
            length += len(prose) + _CODE * len(code)
            bit = 1 << number
            for weight, terms in (
                (_HEADING, self._terms(passage.section)),
                (1.0, self._terms(prose)),
                (_CODE, words.identifiers(code)),
            ):
                for term, count in Counter(terms).items():
                    counts[term] += weight * count
                    passages[term] |= bit
        share = _BODY.share(length / (_ENGLISH_LENGTH if edition.english else 1))
        return {term: count * share for term, count in counts.items()}

    def _apis(self, entry: Entry) -> Iterator[tuple[str, float]]:
        title = entry.editions[0].title
        titled = re.findall(r"\w+", title, re.ASCII)
        if entry.api:
            for name in api_names(entry):
                weight = _IN_ITS_TITLE if name in titled else _DECLARES_IT
                bare = re.split(r"[(（]", title)[0].strip()
                yield vocabulary.api_term(name), _ITS_TITLE if name == bare else weight
        elif entry.shelf.kind == "example":
            for term in map(vocabulary.api_term, (entry.name, *titled)):
                if term in self._api_terms:
                    yield term, _EXAMPLE_OF_IT


def api_names(entry: Entry) -> list[str]:
    """The APIs that the entry is the reference for, the main one first."""
    page = entry.api
    if page is None or page.kind == "links":
        return []
    if page.kind == "api":
        titled = re.findall(r"\w+", page.title, re.ASCII)
        return sorted(page.names, key=lambda name: name not in titled)
    # A class has its introduction for a reference.
    introduced = re.fullmatch(r"([A-Za-z_]\w+) ?(?:简介|使用说明)?", page.title, re.ASCII)
    return [introduced[1]] if introduced else []


def standings(entries: Sequence[Entry]) -> list[float]:
    """How likely each page is to be what someone wants, whatever the question."""
    found = list(map(_standing, entries))
    breadths: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for number, entry in enumerate(entries):
        if (page := entry.api) and page.kind == "api":
            breadth = sum(value != "no" for value in page.support.values())
            breadths[api_names(entry)[0], page.family][number] = breadth
    for variants in breadths.values():
        widest = max(variants.values())
        for number, breadth in variants.items():
            found[number] *= _NARROWER if breadth < widest else 1
    return found


def _standing(entry: Entry) -> float:
    weight = entry.shelf.weight * (1 - _POINTING * entry.pointing)
    if page := entry.api:
        weight *= _FAMILIES.get(page.family, 1.0)
        dropped = any(each.whole and not each.chips and not each.name for each in page.deprecations)
        if page.superseded_by or dropped:
            weight *= _OUTDATED
        if page.names and all(HELPER_NAME.fullmatch(name) for name in page.names):
            weight *= _HELPER
    return weight
