"""Seeded mutations of valid files: only lexent's own errors may come out, and nothing may hang.

LEXENT_FUZZ=2000 tries so many mutations of each sample, in place of a few.
"""

import os
import random
import re
import runpy
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from lexent.errors import LexentError

READERS = runpy.run_path(str(Path(__file__).with_name("readers.py")))["READERS"]
CASES = int(os.environ.get("LEXENT_FUZZ", "15"))
STUCK_CPU_SECONDS = 10
AWKWARD = [
    *(piece.encode() for piece in "\0\t\r\n \"'\\,;:=|#%&<>()[]{}/_-.?@^\xa0\ufeff\u0301İß²٣😀"),
    *b"\xff 0 -1 nan 1e999 99999999999999999999 null => \\ud800 &#xD800; &amp;#xD800; <!-- ]]> {{ [[".split(),
]


def mutated(sample, rng):
    pieces = re.findall(rb"\w+|.", sample, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 4])):
        # Changes near the end count as much as those in a long run of prefixes.
        at = int(len(pieces) * rng.random() ** 0.6)
        end, other = at + rng.choice([0, 1, 1, 2, 8]), rng.randrange(len(pieces) + 1)
        pieces[at:end] = rng.choice(
            [
                [],
                [rng.choice(AWKWARD)],
                [rng.choice(AWKWARD)],
                pieces[other : other + rng.choice([1, 5, 20])],
                pieces[at:end] * rng.choice([2, 2, 2, 1500]),
            ]
        )
    data = b"".join(pieces)
    if rng.random() < 0.1:
        lines = data.splitlines(keepends=True) or [b""]
        lines.insert(rng.randrange(len(lines)), lines.pop(rng.randrange(len(lines))))
        data = b"".join(lines)
    return data[: rng.randrange(len(data) + 1)] if rng.random() < 0.05 else data


@pytest.fixture
def watch():
    """Called before each case. It fails a case that never ends, where the system has the timer."""
    if not hasattr(signal, "setitimer"):
        yield lambda: None
        return
    before = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("The reader is stuck."))
    yield lambda: signal.setitimer(signal.ITIMER_VIRTUAL, STUCK_CPU_SECONDS)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize("name", READERS)
def test_only_our_own_errors_come_out(tmp_path, watch, name):
    """After a failure, the file that caused it is in `tmp_path`."""
    read, sample = READERS[name]
    sample, path = sample.encode() if isinstance(sample, str) else sample, tmp_path / name
    path.write_bytes(sample)
    assert read(path)
    for case in range(CASES):
        path.write_bytes(mutated(sample, random.Random(f"{name} {case}")))
        watch()
        with suppress(LexentError):
            read(path)
