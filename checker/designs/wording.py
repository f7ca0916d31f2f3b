"""What a design's sentences say about the APIs that they name, in Chinese or English."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from opref.checker.designs.layout import Piece
from opref.repos.chips import parse_chip
from opref.repos.errors import InputError

_SENTENCE_END = re.compile(r"[。；！？]|[.;!?](?=\s|$)|<br\s*/?>")
_CLAUSE_END = re.compile(r"[，,：]|:(?<!::)(?!:)|[—–]| - |\bbecause\b|因为")


def _cues(*patterns: str) -> re.Pattern[str]:
    """Spaces separate the alternatives, and `_` is a space inside one."""
    cues = [cue.replace("_", r"\s+") for cue in " ".join(patterns).split()]
    words = "|".join(cue for cue in cues if cue[0].islower())
    others = [cue for cue in cues if not cue[0].islower()]
    whole_words = [rf"(?<![a-z])(?:{words})(?![a-z])"] if words else []
    return re.compile("|".join(whole_words + others), re.IGNORECASE)


_CROSS = "[❌✗✘🚫]"
#: Says of its whole sentence that something is missing, gone or limited.
_UNAVAILABLE = _cues(
    "不[被再予]?(?:支持|存在|可用|提供|适用|推荐|建议|能用|能使用|可使用)",
    "未(?:提供|找到|支持|定义|声明|收录) 无法(?:使用|调用|找到|编译) [找查搜]不到 并无 无此",
    "废弃 弃用 移除 删除了 改名 更名 重命名 臆造 杜撰 虚构 幻觉 编译(?:失败|报错|错误)",
    "[仅只](?:在|有|限|支持|适用|存在|能在) 才(?:有|支持|提供|可用|引入) 专[有属用] 独有 新增",
    "un(?:available|supported|defined|declared) non-?existent no_such deprecated removed",
    "renamed obsolete lack(?:s|ing)? missing absent invented hallucinat[a-z]+ made-up rejected",
    r"(?:\bnot|n't|\bnever|\bcannot|\bno_longer)_(?:\w+_){0,2}?"
    "(?:support|exist|availab|provid|found|declar|defin|compil|usable|used|real|have|an?_API)",
    "only_(?:on|in|for|from|since|exists?|available|supported)",
    r"(?:exists?|available|supported)_only introduced_in added_in ruled_out \w-only\b",
    _CROSS,
)
#: Denies only the names that follow it in its clause.
_DENIAL = _cues(
    r"没有 不(?:是|要|用|使用|采用|选|调用|能|应|得|可|需|必|依赖) [无毋]需 无\s*`?$ 而非 并非",
    "勿 别用 禁止 避免 缺少 代替 替代 取代 错误 误[写用] 放弃 排除",
    r"no not never neither nor without cannot (?:n't) avoid\w* instead_of rather_than",
    r"in_place_of replac\w+ unlike wrong incorrect",
)
#: The same for the name before it.
_DENIED_AFTER = _cues(
    "没有 不行 不对 不是 错 应为 应改 [改换]成 改为 替换为",
    "is(?:_not|n't|_wrong) are(?:_not|n't|_wrong) should_be",
)
#: What follows is the way out, and is meant.
_INSTEAD = _cues(
    "改用 改为 改成 换成 换用 转而 而是 因此 所以 替换为",
    r"\b(?:so|therefore|hence|instead,?)(?:_we)?_(?:use|call)",
)
#: The name that follows is the means, whatever the sentence avoids or removes with it.
_MEANS = re.compile(
    r"(?:\bwe\s+(?:use|call)|\b(?:is|are)\s+(?!un|rejected)[a-z]+ed\s+(?:by|with|using|via)"
    r"|为了?避免[^，,`]{1,12}(?<![不勿别免止])(?:使用|调用|采用))[\s`*]*$",
    re.IGNORECASE,
)
_REFUSAL = _cues(
    r"^\W*(?:no\b|not\b|n/a|fail|否|无|不[可支存用通采适]|未通过|失败|弃|[×x]\W*$)", _CROSS
)
_ABOUT_FAULTS = _cues(
    "错误 反例 误用 误区 禁止 不要 不[采使]?用 否决",
    "wrong bad incorrect mistakes? pitfalls? avoid don't do_not",
)
_TARGET = re.compile(
    r"(?:目标(?:芯片|平台|硬件|产品)(?:型号)?|\btarget[ _-](?:chip|soc|hardware|platform)s?\b)"
    r"(?:\s*[(（][^)）\n]*[)）])?[\s*_`]*(?:[:：|=]|为|是|\bis\b|$)(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_CHIP = re.compile(
    r"""(?<![A-Za-z0-9_.])(?:(?:Ascend|Atlas|Kirin|dav)[\ _-]?)?
    (?: (?:200I?/500|200I|500)\ ?A2 | A[235] | 9[15]0\w* | 310[BP]\d? | X90 | 9030
      | (?<=dav-)\d{4} | arch\d\d
    )(?![A-Za-z0-9])
    | Atlas\ ?(?:推理|训练)系列""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a name in its sentence."""
    before = _SENTENCE_END.split(text[max(0, start - 400) : start])[-1]
    return before, _SENTENCE_END.split(text[end : end + 400])[0]


def is_denied(before: str, after: str) -> bool:
    """Whether the sentence says that the name between the two parts is not to be had or used."""
    before = "" if _MEANS.search(before) else _INSTEAD.split(before)[-1]
    if _UNAVAILABLE.search(before) or _UNAVAILABLE.search(after):
        return True
    # A list of names goes on past its commas.
    clause = _CLAUSE_END.split(re.sub(r"(?:`[^`]*`|\w+::\w+)\s*[,，]", " ", before))[-1]
    return bool(_DENIAL.search(clause) or _DENIED_AFTER.search(_CLAUSE_END.split(after)[0]))


def is_refusal(cell: str) -> bool:
    """Whether a table's cell is a verdict of no."""
    return _REFUSAL.search(cell.strip()) is not None


def says_unavailable(text: str) -> bool:
    return _UNAVAILABLE.search(text) is not None


@lru_cache(maxsize=256)
def warns_off(text: str) -> bool:
    """Whether a heading, a lead-in or a comment presents what goes with it as not to be used."""
    text = re.sub(r"错误(?:处理|码|检查)", "", _INSTEAD.split(text)[-1])
    return bool(_UNAVAILABLE.search(text) or _ABOUT_FAULTS.search(text))


@lru_cache(maxsize=256)
def chips_named(text: str) -> tuple[str, ...]:
    found = []
    for match in _CHIP.finditer(unicodedata.normalize("NFKC", text)):
        try:
            found.append(parse_chip(match[0]))
        except InputError:
            continue
    return tuple(dict.fromkeys(found))


def target_field(pieces: Iterable[Piece]) -> str | None:
    """The value of the design's first 目标芯片 or "Target chip" field."""
    waiting = False
    for piece in pieces:
        if waiting:  # The field was a heading.
            return piece.span.text
        head, first = (*piece.rows, (), ())[:2]
        for label, value in zip(head, first, strict=False):
            if _TARGET.search(label.text) and not chips_named(" ".join(each.text for each in head)):
                return value.text
        if match := _TARGET.search(piece.span.text):
            if value_text := match[1].strip(" *_`:：|"):
                return re.split(r"[。；;|]|[，,(（]\s*(?=不|暂|not\b)", value_text)[0]
            if rest := piece.span.text[match.end() :].strip():
                return rest
            waiting = True
    return None
