from pathlib import Path

import pytest

from support.editions import KERNEL, Upstream
from support.machine import online, other_server, plain_machine, server  # noqa: F401


@pytest.fixture
def upstream(tmp_path):
    """Not yet synced. The working directory has a kernel to check."""
    Path("k.cpp").write_text(KERNEL)
    return Upstream(tmp_path / "up" / "asc-devkit")


@pytest.fixture
def home(opref, upstream, tmp_path):
    """The store, with a clone of upstream's first edition."""
    assert opref("sync", "--from", f"asc-devkit={upstream.url}").status == 0
    return tmp_path / "store"
