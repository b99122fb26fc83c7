import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import lexent

ROOT = Path(lexent.__file__).parent
NOT_SHIPPED = ("tests", "benchmarks", "docs")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A copy of the checkout, so that building leaves nothing in it."""
    copy = tmp_path_factory.mktemp("sources") / "lexent"
    shutil.copytree(
        ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    )
    return copy


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    out = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", out, sources], check=True
    )
    return next(out.glob("*.whl"))


def test_the_wheel_has_every_file_of_the_package_and_nothing_under_a_bare_name(sources, wheel):
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    folders = [path.parent for path in sources.glob("*/__init__.py") if path.parent.name not in NOT_SHIPPED]
    files = [
        *sources.glob("*.py"),
        sources / "py.typed",
        *(f for folder in folders for f in folder.rglob("*.*")),
    ]
    assert shipped == {f"lexent/{path.relative_to(sources).as_posix()}" for path in files}


def test_the_installed_wheel_does_the_main_job_outside_the_checkout(wheel, tmp_path):
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    (tmp_path / "rules.csv").write_text("lhs,rhs\nlake,water\n")
    script = (
        "import lexent; graph = lexent.open(); graph.load('table', 'rules.csv');"
        "print(lexent.__file__, graph.rules('water')[0].lhs, graph.sparql('ASK { en:lake a lx:Term }'))"
    )
    out = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True
    )
    assert out.strip() == f"{site / 'lexent' / '__init__.py'} lake True"


def test_every_public_name_resolves():
    assert all(hasattr(lexent, name) for name in lexent.__all__)
