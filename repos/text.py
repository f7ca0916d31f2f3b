"""Text that comes from outside: files as people save them, typing slips, servers' messages."""

from __future__ import annotations

from collections.abc import Iterable

from opref.repos.errors import InputError

#: Without a mark, a wide encoding shows in the zero bytes of the ASCII that a file starts with.
_UNMARKED = {"x0x0": "utf-16-le", "0x0x": "utf-16-be", "x000": "utf-32-le", "000x": "utf-32-be"}


def decode(data: bytes) -> str:
    """Text in UTF-8, UTF-16, UTF-32 or GBK, with `\\n` line ends and no byte-order mark."""
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
            break
        except UnicodeDecodeError:
            continue
    else:
        text = data.decode(_encodings(data)[0], errors="replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encodings(data: bytes) -> tuple[str, ...]:
    if data.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return ("utf-32",)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return ("utf-16",)
    zeros = "".join("x" if byte else "0" for byte in data[:4])
    return (_UNMARKED[zeros],) if zeros in _UNMARKED else ("utf-8", "gb18030")


def parse_switch(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise InputError("bad-settings", f"{text!r} is neither on nor off", "Use 1 or 0.")
    return text.lower() in ("1", "true", "yes", "on")


def is_hex(text: str, *lengths: int) -> bool:
    """Whether it is a hash as git writes them."""
    return len(text) in lengths and not text.strip("0123456789abcdef")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to open a hint with, or nothing when no known word is close."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower()[:100], list(known), n=1)
    return f"Did you mean {close[0]}? " if close else ""


def one_line(text: str, limit: int = 300) -> str:
    """Someone else's message, made short and harmless to a terminal."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= limit else line[: limit - 3] + "..."
