"""An index that an older release built answers as it is, until the next sync replaces it."""

import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from opref.cli.demo import REFERENCE
from opref.indexer.schema import FORMAT
from support.git import write_files
from support.material import ROOT as CHECKOUT
from support.pages import BOTH, ROOT, code, page

#: The last commit that writes each format.
RELEASES = {1: "b9fcd50"}
PAGE = page(
    "Spin",
    support=f"{BOTH}\n\n两种产品的转速不同。",
    purpose="每次调用都经过Hub。",
    example=code("context->GetWheel(0);"),
)
BRIEF = "design 非对齐搬运"
QUESTIONS = {
    "api Spin": "转速不同",
    "api DataCopy --all-variants --chip a2": "3 variants",
    "api Hub": "Spin.md",
    "verify GetWheel": "upstream's code calls it",
    "source Add": "Implementation",
    BRIEF: "DataCopyPad",
    "design 均方根归一化": "RmsNorm",
    "samples": "column_sum",
    "check kernel.cpp": "Duplicate",
}


def sync_with(commit, folder, *arguments):
    archive = folder / "release.tar"
    command = ["git", "-C", CHECKOUT, "archive", "--prefix=opref/", "-o", archive, commit]
    if subprocess.run(command, capture_output=True, check=False).returncode:
        pytest.skip("this copy of opref has no git history")
    with tarfile.open(archive) as opened:
        code_only = (each for each in opened if each.isfile())
        opened.extractall(folder / "release", code_only, filter="data")
    env = {**os.environ, "PYTHONPATH": str(folder / "release")}
    subprocess.check_output([sys.executable, "-m", "opref.cli", "sync", *arguments], env=env)


@pytest.mark.parametrize(("older", "commit"), RELEASES.items())
def test_it_answers_without_its_sources_and_a_sync_replaces_it(opref, tmp_path, older, commit):
    def format_in_use():
        pointer = tmp_path / "store/indexes/master/current.json"
        return json.loads(pointer.read_bytes())["index_format"]

    def answers():
        return {question: opref(*question.split()) for question in QUESTIONS}

    sources = shutil.copytree(REFERENCE, tmp_path / "sources")
    header = "namespace AscendC { struct Hub {}; }\n"
    write_files(sources / "asc-devkit", {ROOT + "Spin.md": PAGE, "include/hub.h": header})
    write_files(tmp_path / "work", {"kernel.cpp": "void f() { AscendC::Dup(a, 0, 8); }\n"})
    origins = [f"--from={name}={sources / name}" for name in ("asc-devkit", "cann-samples")]
    sync_with(commit, tmp_path, *origins)

    before = answers()
    away = sources.rename(tmp_path / "away")
    for question, result in answers().items():
        assert QUESTIONS[question] in result.out, result
    assert format_in_use() == older

    away.rename(sources)
    opref("sync")
    assert format_in_use() == FORMAT
    after = answers()
    # The pages' standing is part of an index, so a brief may choose other variants of an API.
    assert "DataCopyPad" in after.pop(BRIEF).out
    assert after == {question: result for question, result in before.items() if question != BRIEF}
