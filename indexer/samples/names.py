"""The chips that samples name: by product, by architecture, or in shorthand."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable

from opref.indexer.products import chips_in
from opref.repos.chips import CHIPS, parse_chip
from opref.repos.errors import InputError

_ARCH = re.compile(
    r"(?:dav[-_]|NPU[ _]?ARCH[ \t:：=`]*)(\d{4}(?:\s?[,，、/]\s?\d{4})*)(?!\d)", re.IGNORECASE
)
#: Spellings that the API pages do not use, and what they stand for.
_SHORTHAND = (
    (re.compile(r"Atlas\s*(A[23])\s*[/、]\s*(A[23])"), r"Atlas \1/Atlas \2"),
    (re.compile(r"Ascend\s*910B\s*/\s*(?:910)?C"), "Ascend 910B/Ascend 910C"),
    (re.compile(r"Atlas Inference Series", re.IGNORECASE), "Atlas 推理系列产品"),
    (re.compile(r"Atlas Training Series", re.IGNORECASE), "Atlas 训练系列产品"),
)
#: Few lines name a chip. Those that do have one of these, in lower case.
_HINT = re.compile("atlas|ascend[^c]|kirin|昇腾|dav|arch")


def archs_in(text: str) -> list[int]:
    return [int(number) for run in _ARCH.findall(text) for number in re.findall(r"\d{4}", run)]


def chips_of(archs: Iterable[int]) -> list[str]:
    wanted = set(archs)
    return [chip.id for chip in CHIPS.values() if chip.arch in wanted]


def chips_mentioned(text: str) -> list[str]:
    """An architecture stands for all its chips, unless the text names products of it."""
    if not _HINT.search(text.lower()):
        return []
    for pattern, spelled in _SHORTHAND:
        text = pattern.sub(spelled, text)
    products = chips_in(text)
    found = {*products, *chips_of(set(archs_in(text)) - {CHIPS[chip].arch for chip in products})}
    return [chip for chip in CHIPS if chip in found]


def named_chips(names: Iterable[str]) -> list[str]:
    """The chips among words such as `ascend910b`."""
    found = set()
    for name in names:
        with contextlib.suppress(InputError):
            found.add(parse_chip(name))
    return [chip for chip in CHIPS if chip in found]
