"""Replacing a user's file."""

import os
import subprocess
import sys

import pytest

from lexent import InputError
from lexent.storage import replacing

KILLED = """
import os, pathlib, sys
from lexent.storage import replacing
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


def write(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


def test_only_the_drafts_of_dead_processes_are_deleted(tmp_path):
    (tmp_path / ".draft-notes").write_text("the user's own")
    with replacing(tmp_path / "slow") as draft:
        draft.write_text("at work")
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed"])
        assert len(list(tmp_path.iterdir())) == 3
        write(tmp_path / "next", "done")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".draft-notes", "next", "slow"]


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(tmp_path / "file") as draft:
        draft.write_text("last")
        write(tmp_path / "file", "first")
    assert (tmp_path / "file").read_text() == "last"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions, links and long names")
def test_a_file_keeps_its_permissions_and_its_links_whatever_its_name(tmp_path):
    (file := tmp_path / ("n" * 255)).touch(0o600)
    (tmp_path / "link").symlink_to(file)
    write(tmp_path / "link", "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_wrong_place_is_named(tmp_path):
    for path, message in ((tmp_path, "it is a folder"), (tmp_path / "absent" / "file", "does not exist")):
        with pytest.raises(InputError, match=message):
            write(path, "")
