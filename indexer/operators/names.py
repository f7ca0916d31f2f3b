"""One key for the ways in which an operator's name is written."""

from __future__ import annotations

import re
import unicodedata

#: An aclnn interface is called in two phases. The name of the first ends in this.
FIRST_PHASE = "GetWorkspaceSize"
_VERSION = r"(?<=_)v(\d+)(?![^_])|(?<=[A-Za-z0-9])V(\d+)(?![a-z0-9])"


def key_of(name: str) -> str:
    """`MoeInitRouting` and `moe_init_routing` have the same."""
    words = unicodedata.normalize("NFKC", name).lower().split()
    return "".join(words).replace("_", "").replace("-", "")


def family_of(name: str) -> str:
    """The key that a name shares with its other versions, such as `moe_init_routing_v2`."""
    return key_of(re.sub(_VERSION, "", name))


def version_of(name: str) -> int:
    """The number in `aclnnFFNV3`. The first version has none."""
    found = re.search(_VERSION, name)
    return int(found[1] or found[2]) if found else 1


def family_of_page(path: str) -> str:
    """By the operator's folder. A PyTorch page that lies in none goes by its own name."""
    rest = r"\.md$" if path.startswith("torch_extension/") else r"/(docs/.*|[^/]*)$"
    return family_of(re.sub(rest, "", path).rpartition("/")[2])
