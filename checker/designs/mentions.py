"""Finds the names that a design's prose and tables give as APIs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from opref.checker.designs import wording
from opref.checker.designs.layout import Piece, Span
from opref.indexer.cpp.spelling import split_list
from opref.indexer.dtypes import parse_dtype
from opref.repos.errors import InputError

_TEMPLATE = r"(?:<(?!br\b|/)[\w\s,:*<>]{0,80}>)?"
_NAME = re.compile(
    rf"(?<![\w./\\-])(?<!::)(?P<owner>(?:[A-Za-z_]\w*+{_TEMPLATE}(?:::|：：|\.(?=[A-Z]))){{0,16}})"
    rf"(?P<name>[A-Za-z_](?:\w|\\_)*+){_TEMPLATE}"
    r"(?:\((?P<arguments>(?:[^()`\n]++|\([^()`\n]*+\))*+)\))?",
    re.ASCII,
)
_INLINE_CODE = re.compile(r"(`{1,16})([^`]++)\1")
_ADDRESS = re.compile(r"\]\([^)\s]{0,2000}+\)|https?://\S+|</?(?:br|code|td|b|p)\s*/?>")
#: Stands for several names, or for any.
_PLACEHOLDER = re.compile(
    r"[Xx]{3}|^(?:API|Api|Foo|Bar|Func|Name|Op|[A-Z])$|^(?:Some|Your|My)[A-Z]"
)
_GOES_ON = re.compile(r"\*(?!\*)|\.\.\.|…|[{\[]|\.(?:h|hpp|md|cpp|py)\b|-\w")
_API_HEAD = re.compile(r"(?<![A-Za-z])APIs?(?![A-Za-z])|接口|Ascend\s?C", re.IGNORECASE)
_OTHER_HEAD = re.compile(
    r"acl|torch|cuda|numpy|triton|tensorflow|onnx|host|python|框架|对外|外部|原|旧|old|wrong|错误"
    r"|参数|说明|描述|约束|功能|文档|链接|类[型别]|用途|param|descr|constraint|purpose|doc|link|type|categ",
    re.IGNORECASE,
)
_VERIFICATION_HEAD = re.compile(r"文档验证|Ascend\s?C", re.IGNORECASE)
_VERDICT_HEAD = re.compile(
    r"结论|状态|验证|可用|支持|是否|采用|verdict|status|result|conclusion|support|avail|verif|exist|decision",
    re.I,
)
_REMARK_HEAD = re.compile(r"约束|限制|constraint|limit", re.IGNORECASE)
_DTYPE_HEAD = re.compile(r"数据类型|dtype|data types?", re.IGNORECASE)
_ITEM_START = re.compile(
    r"(?:^|[/+、,，;；→&]|->|\band|\bor|\bthen|[和与或及]|<br\s*/?>)(?:[\s*`\[]|<code>)*$"
)
_ITEM_END = re.compile(r"[*`\]]+|\s*(?:$|[^\sA-Za-z]|(?:and|or|then)\b)")
_CALLED = re.compile(
    r"(?:调用|使用|采用|改用|通过|用|\b(?:calls?|calling|uses?|using|via|with))\s*`+$", re.I
)
_NAMED_API = re.compile(r"`+\s*(?:接口|API)")
_NOT_API = re.compile(r"`+\s*(?:算子|激活|函数|模式|operator|op\b|activation|function|layer|mode)")


class Claim(Enum):
    """How plainly the text gives a bare name as an API of Ascend C."""

    NONE = auto()
    #: "Call `Name`".
    USED = auto()
    #: It is an item of an API column, but may be a plain word such as "None".
    WORD = auto()
    #: It is an item of an API column.
    LISTED = auto()


class Mention(NamedTuple):
    #: Each part of the name, with its offset in the file.
    parts: tuple[Span, ...]
    claim: Claim
    #: None unless it is written as a whole call.
    arguments: int | None
    #: The chips that its sentence or row is about, if it names any.
    chips: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()


def in_prose(span: Span, *, listed: bool = False) -> Iterator[Mention]:
    text = _ADDRESS.sub(
        lambda match: match[0] if match[0][0] == "<" else " " * len(match[0]), span.text
    )
    codes = [match.span(2) for match in _INLINE_CODE.finditer(text)]
    in_code = {at for start, end in codes for at in range(start, end)}
    # In `Add/Sub` a slash separates names. In a path it does not, but then a suffix follows.
    for match in _matches(re.sub(r"/(?=[A-Z]|asc_)", " ", text) if listed else text):
        is_code = match.start() in in_code
        if not (is_code or listed or match["owner"].endswith((":", "："))):
            continue
        if _PLACEHOLDER.search(match["name"]) or _is_cut_short(text, match):
            continue
        before, after = wording.sentence_around(text, match.start(), match.end())
        if wording.is_denied(before, after):
            continue
        claim = Claim.NONE
        if listed and _is_item(text[: match.start()], text[match.end() :]):
            is_word = not is_code and match["name"].istitle() and match["name"].isalpha()
            claim = Claim.WORD if is_word else Claim.LISTED
        elif _is_called(before, after):
            claim = Claim.USED
        if match["owner"].endswith(".") and match["owner"][0].islower():
            continue  # A variable, whose class is not known.
        count = _count(match["arguments"]) if is_code and (listed or match["owner"]) else None
        yield Mention(
            _parts(match, span.offset), claim, count, wording.chips_named(before + " " + after)
        )


def qualified_in(span: Span) -> Iterator[Mention]:
    """The qualified names of code that is not parsed, or not fully."""
    for match in _matches(span.text):
        is_open = _PLACEHOLDER.search(match["name"]) or _is_cut_short(span.text, match)
        if match["owner"].endswith(":") and not is_open:
            yield Mention(_parts(match, span.offset), Claim.NONE, None)


def in_table(table: Piece, is_api: Callable[[str], bool]) -> Iterator[Mention]:
    head, *rows = table.rows
    titles = [cell.text for cell in head]
    columns = [n for n in range(len(titles)) if _lists_apis(n, titles, rows, is_api)]
    for row in rows:
        cells = list(zip(titles, row, strict=False))
        is_refused = any(_refuses(title, cell.text) for title, cell in cells)
        dtypes = [
            each
            for title, cell in cells
            if _DTYPE_HEAD.search(title)
            for each in _dtypes(cell.text)
        ]
        in_row = wording.chips_named(" ".join(each.text for each in row))
        for number, (title, cell) in enumerate(cells):
            is_subject = number in columns[:1] or not columns
            if (
                (is_refused and is_subject)
                or wording.warns_off(title)
                or re.match(r"\W*([原旧]|old)", title, re.I)
            ):
                continue
            chips = (*wording.chips_named(title), *in_row)
            for each in in_prose(cell, listed=number in columns):
                yield each._replace(chips=chips, dtypes=tuple(dtypes) if number in columns else ())


def _lists_apis(
    column: int, titles: list[str], rows: list[tuple[Span, ...]], is_api: Callable[[str], bool]
) -> bool:
    """A column "API" may as well list the project's own, so something must say that it does not."""
    title = titles[column]
    if not _API_HEAD.search(title) or _OTHER_HEAD.search(title):
        return False
    if _VERIFICATION_HEAD.search(title) or any("文档验证" in each for each in titles):
        return True
    cells = [row[column].text for row in rows if column < len(row)]
    names = [
        match["name"]
        for cell in cells
        for match in _NAME.finditer(cell)
        if match["name"][0].isupper()
    ]
    return 2 * sum(map(is_api, names)) >= len(names)


def _refuses(title: str, cell: str) -> bool:
    if _VERDICT_HEAD.search(title) or wording.chips_named(title):
        return wording.is_refusal(cell) or wording.warns_off(cell)
    is_remark = not (_REMARK_HEAD.search(title) or _API_HEAD.search(title))
    return is_remark and wording.says_unavailable(cell)


def _dtypes(cell: str) -> Iterator[str]:
    """Only from a cell that is a plain list. `half -> float` is a conversion, with a cast."""
    try:
        yield from [parse_dtype(word) for word in re.split(r"[\s`/,，、]+", cell) if word]
    except InputError:
        return


def _matches(text: str) -> Iterator[re.Match[str]]:
    """Names among the arguments of another are found too."""
    at = 0
    while match := _NAME.search(text, at):
        yield match
        at = match.end("name")


def _is_cut_short(text: str, match: re.Match[str]) -> bool:
    end = match.end("name")
    is_emphasis = text.endswith("*", 0, match.start()) and text.startswith("*", end)
    return match["name"].endswith("_") or (bool(_GOES_ON.match(text, end)) and not is_emphasis)


def _is_called(before: str, after: str) -> bool:
    is_alone = after.startswith("`") and not _NOT_API.match(after)
    return bool((is_alone and _CALLED.search(before)) or _NAMED_API.match(after))


def _is_item(before: str, after: str) -> bool:
    is_aside = len(re.findall(r"[(（]|<(?!br|/|code)", before)) > len(
        re.findall(r"[)）]|(?<!br)(?<!code)(?<![/-])>", before)
    )
    return not is_aside and bool(_ITEM_START.search(before) and _ITEM_END.match(after))


def _count(arguments: str | None) -> int | None:
    if (
        not arguments
        or not arguments.isascii()
        or re.search(r"\.\.|\[,|^\W*(args|params)\W*$", arguments)
    ):
        return None
    return len(split_list(arguments)) or None


def _parts(match: re.Match[str], offset: int) -> tuple[Span, ...]:
    owner = re.sub(r"<.*>", lambda inner: " " * len(inner[0]), match["owner"])
    words = [
        Span(offset + match.start() + w.start(), w[0]) for w in re.finditer(r"\w+", owner, re.A)
    ]
    return (*words, Span(offset + match.start("name"), match["name"].replace("\\", "")))
