import shutil

import pytest

from support.git import Repo
from support.machine import online, other_server, plain_machine, server  # noqa: F401


@pytest.fixture(scope="session")
def upstreams(tmp_path_factory):
    root = tmp_path_factory.mktemp("upstreams")
    devkit = Repo.create(root / "asc-devkit", {"api.md": "8.5.0"})
    devkit.git("branch", "8.5.0")
    devkit.commit({"api.md": "9.0.0 as tagged"})
    devkit.git("tag", "v9.0.0")
    devkit.commit({"api.md": "9.0.0"})
    devkit.git("branch", "9.0.0")
    devkit.commit({"api.md": "9.0.1"})
    devkit.git("tag", "--annotate", "--message=Release", "v9.0.1")
    devkit.commit({"api.md": "master"})
    devkit.git("branch", "feature/tensor")
    Repo.create(root / "cann-samples", {"README.md": "samples"}, branch="trunk")
    return root


@pytest.fixture
def devkit(upstreams, tmp_path):
    """Has the branches 8.5.0, 9.0.0 and master, and the tags v9.0.0 and v9.0.1."""
    return Repo(shutil.copytree(upstreams / "asc-devkit", tmp_path / "up" / "asc-devkit"))


@pytest.fixture
def samples(upstreams, tmp_path):
    return Repo(shutil.copytree(upstreams / "cann-samples", tmp_path / "up" / "cann-samples"))
