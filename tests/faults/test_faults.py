"""Every command that writes, under a kill, a full disk, a read-only folder and a broken output.

By default a few commands meet a few faults each. These variables ask for more:

LEXENT_TEST_KILLS  Try every command, and kill each so many times.
LEXENT_TEST_SEED   Choose other moments.
LEXENT_TEST_DISK   A folder on a file system of about 20 MB, to be filled in place of a limit on file size.
"""

import os
import shutil
import signal
from itertools import pairwise
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import pytest

import lexent

KILLS = int(os.environ.get("LEXENT_TEST_KILLS", 0))
SEED = os.environ.get("LEXENT_TEST_SEED", "0")
DISK = os.environ.get("LEXENT_TEST_DISK")
PAGE = 4096


class Case(NamedTuple):
    line: str
    #: Whether it saves piece by piece, so that each piece is old or new, and not the whole.
    piecewise: bool = False
    prelude: str = ""


SAMPLE = "--corpus notes --hypotheses topics.txt --resource waters --per-rule 4"
JUDGE = "--api-url {url} --model m --workers 1"
CASES = {
    "load": Case("load table new.csv"),
    "load-again": Case("load table new.csv --name waters"),
    "load-rdf": Case("load rdf own.ttl"),
    "build": Case("build subsumption --corpus notes --jobs 1"),
    "build-fused": Case("build fused --resource waters --no-embeddings"),
    "remove": Case("remove waters"),
    "reindex": Case("reindex"),
    "export-rdf": Case("export turtle -o {out}/rules.ttl"),
    "export-table": Case("export csv -o {out}/rules.csv.gz"),
    "export-workbook": Case("export xlsx -o {out}/rules.xlsx"),
    "export-synonyms": Case("export solr -o {out}/synonyms.txt --keep-stop-words"),
    "corpus-add": Case("corpus add notes more.txt --unit line --jobs 1"),
    "corpus-add-again": Case("corpus add notes notes.txt --unit line --jobs 1"),
    "corpus-add-workers": Case(
        "corpus add more notes.txt more.txt --unit line --jobs 2",
        prelude="from lexent.text import indexing; indexing.SHARD_CHARACTERS = 5000",
    ),
    "corpus-parse": Case(
        "corpus parse notes --jobs 1",
        piecewise=True,
        prelude="from lexent.text import parse_store; parse_store.SHARD_BYTES = 1000",
    ),
    "corpus-remove": Case("corpus remove notes"),
    "sample": Case(f"eval sample t {SAMPLE}"),
    "resample": Case(f"eval sample s {SAMPLE} --resample"),
    "judge": Case(f"eval judge s {JUDGE}", piecewise=True),
    "run": Case(f"eval run t {SAMPLE} {JUDGE}", piecewise=True),
    "annotate": Case("eval annotate s --annotator b", piecewise=True),
    "assign": Case("eval assign s --annotator a --annotator b"),
    "import": Case("eval import s filled.csv --annotator b"),
    "import-model": Case("eval import s filled.csv --annotator m --role model"),
    "collect": Case("eval collect t pairs.csv"),
    "sheet": Case("eval export s --annotator b -o {out}/sheet.csv"),
    "sheet-workbook": Case("eval export s --annotator b -o {out}/sheet.xlsx --force"),
    "labels": Case("eval labels s -o {out}/labels.csv"),
    "learn": Case("eval learn s"),
    "report": Case("eval report s --html {out}/report.html --figures {out}/figures", piecewise=True),
    "study-remove": Case("eval remove s --force"),
    "order": Case("generality order lake water --corpus notes --method subsumption -o {out}/order.svg"),
    "fetch": Case("fetch words --source nltk"),
}


def cases(*usual):
    return pytest.mark.parametrize("name", CASES if KILLS else usual)


def rehearsal(world, name):
    """What the command does when nothing goes wrong, and how long each of its steps takes."""
    if name not in world.rehearsals:
        # The first run has the launcher import what the command needs.
        for _ in range(2):
            sandbox = world.sandbox()
            world.asked.clear()
            run = sandbox.run(CASES[name].line, CASES[name].prelude)
            assert run.code == 0, run.err
        world.rehearsals[name] = SimpleNamespace(
            after=sandbox.contents(),
            files=sandbox.files(),
            durations=[end - start for start, end in pairwise(run.steps)],
            asked=len(world.asked),
        )
    world.asked.clear()
    return world.rehearsals[name]


def check_recovery(world, sandbox, name, run):
    """After a fault: all is old or new, what was acknowledged is kept, and the same command finishes the job."""
    case, clean, before, now = CASES[name], world.rehearsals[name], world.before, sandbox.contents()
    assert not run.orphans
    if case.piecewise:
        assert all(now.get(key) in (before.get(key), clean.after.get(key)) for key in now | before)
    else:
        assert now in (before, clean.after)
    if name == "annotate":
        # Each question acknowledges the answer before it.
        assert len(now) - len(before) >= run.out.count("(q)uit") - 1
    elif run.code == 0:
        assert now == clean.after

    again = sandbox.run(case.line, case.prelude)
    assert again.code == 0 or ("remove" in name and now == clean.after), again.err
    assert sandbox.contents() == clean.after
    # openpyxl keeps a sheet among the system's temporary files while it writes it.
    assert [path for path in sandbox.files() if not path.startswith("tmp/openpyxl.")] == clean.files
    # Only the question that was on its way is put to the judge twice.
    assert len(world.asked) <= clean.asked + 1
    world.asked.clear()


def check_one_message(run):
    assert run.code == 1, run.err
    errors = [line for line in run.err.splitlines() if line.startswith("Error: ")]
    assert len(errors) == 1 and run.err.endswith(errors[0] + "\n"), run.err
    assert not any(noise in run.err for noise in ("Traceback", "[Errno", ".draft", "IO error")), run.err


def moments(name, durations):
    """Seeded kills: in turn just before a step, and at a moment taken evenly from the whole time at work."""
    random, steps = Random(f"{SEED} {name}"), range(len(durations))
    for turn in range(KILLS or 2):
        (step,) = random.choices(steps, durations if turn % 2 else None)
        yield {
            "step": step,
            "delay": turn % 2 * random.random() * durations[step],
            "signal": random.choice([signal.SIGKILL] * 3 + [signal.SIGINT, signal.SIGTERM]),
        }


@cases("load", "export-table", "corpus-add", "judge", "annotate", "fetch")
def test_a_kill(world, name, record_property):
    for fault in moments(name, rehearsal(world, name).durations):
        sandbox = world.sandbox()
        run = sandbox.run(CASES[name].line, CASES[name].prelude, **fault)
        landed = run.code == 130 or not run.steps
        record_property(fault["signal"].name, "at work" if landed else "too late")
        print(fault, run.code, run.err)
        assert run.code in (0, 130, -fault["signal"]) and "Traceback" not in run.err
        check_recovery(world, sandbox, name, run)


def run_with_room(sandbox, case, room):
    if not DISK:
        return sandbox.run(case.line, case.prelude, file_size=room)
    ballast = Path(DISK) / "ballast"
    ballast.write_bytes(bytes(max(shutil.disk_usage(DISK).free - room, 0)))
    try:
        return sandbox.run(case.line, case.prelude)
    finally:
        ballast.unlink()


@cases("load", "export-table", "corpus-add", "annotate")
def test_a_full_disk(world, name, record_property):
    """The room grows until it is enough, and then closes in on the least that is, to fail the last steps too."""
    rehearsal(world, name)
    room, too_little, enough = 300, 0, None
    while enough is None or enough - too_little > PAGE:
        sandbox = world.sandbox(Path(DISK)) if DISK else world.sandbox()
        run = run_with_room(sandbox, CASES[name], room)
        print(room, run.code, run.err)
        record_property("room", f"{room} {run.err if run.code else 'was enough'}")
        if run.code or not KILLS:
            check_one_message(run)
        check_recovery(world, sandbox, name, run)
        shutil.rmtree(sandbox.root)
        assert room < 10**7
        if not KILLS:
            break
        too_little, enough = (room, enough) if run.code else (too_little, room)
        room = max(8 * room, PAGE) if enough is None else (too_little + enough) // 2


def run_read_only(sandbox, line, prelude=""):
    modes = {path: path.stat().st_mode for path in sandbox.root.rglob("*")}
    for path in modes:
        path.chmod(0o777 if path.name == "tmp" else 0o555)
    try:
        return sandbox.run(line, prelude, unprivileged=True)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@cases("load", "judge")
def test_a_read_only_workspace_refuses_a_change(world, name):
    if name == "corpus-parse" and not os.geteuid():
        pytest.skip("an unprivileged process cannot read the parser in root's cache")
    rehearsal(world, name)
    sandbox = world.sandbox()
    run = run_read_only(sandbox, CASES[name].line, CASES[name].prelude)
    print(run.err)
    check_one_message(run)
    check_recovery(world, sandbox, name, run)


@pytest.mark.parametrize("line", ["rules --rhs water", "corpus search notes lake", "eval labels s"])
def test_a_read_only_workspace_can_be_read(world, line):
    sandbox = world.sandbox()
    usual, run = sandbox.run(line), run_read_only(sandbox, line)
    assert (run.code, run.out, run.err) == (0, usual.out, usual.err)
    assert "lake" in run.out


@pytest.mark.parametrize(
    ("line", "stdout"),
    [
        ("rules --resource big --format json", "closed"),
        ("rules --resource big --format json", "/dev/full"),
        ("load table new.csv", "closed"),
        ("load table new.csv", "/dev/full"),
    ],
)
def test_a_broken_output(world, line, stdout):
    if stdout != "closed" and not Path(stdout).exists():
        pytest.skip(f"needs {stdout}")
    sandbox = world.sandbox()
    run = sandbox.run(line, stdout=stdout)
    if stdout == "closed":
        assert (run.code, run.err) == (1, "")
    else:
        check_one_message(run)
        assert "Cannot write the output: No space left" in run.err
    assert (("resource", "new") in sandbox.contents()) == line.startswith("load")


def test_no_output_at_all(world):
    sandbox = world.sandbox()
    run = sandbox.run("load table new.csv", "import sys; sys.stdout = None")
    assert (run.code, run.err, ("resource", "new") in sandbox.contents()) == (0, "", True)


@pytest.mark.skipif(not KILLS, reason="needs LEXENT_TEST_KILLS")
def test_a_killed_push_shows_a_resource_whole_or_not_at_all(world, plain_store, record_property):
    sandbox, prelude = world.sandbox(), "from lexent.kg import remote_writer; remote_writer.LEASE_SECONDS = 0"
    with plain_store() as store:

        def there():
            remote = lexent.open(endpoint=store.url)
            return {one.name: len(list(remote.iter_rules(resource=one.name))) for one in remote.resources()}

        line, whole = f"push {store.url} --force", {"big": 300, "waters": 6}
        steps = [sandbox.run(line, prelude).steps for _ in range(2)][-1]
        for fault in moments("push", [end - start for start, end in pairwise(steps)]):
            run = sandbox.run(line, prelude, **fault)
            record_property(
                fault["signal"].name, "at work" if run.code == 130 or not run.steps else "too late"
            )
            assert there().items() <= whole.items()
            assert sandbox.run(line.removesuffix(" --force"), prelude).code == 0
            assert there() == whole
