import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lexent
from lexent import InputError, Rule, Source, StorageError
from lexent.kg import writer
from lexent.kg.resource import Resource
from lexent.progress import SILENT

MANY = "lhs,rhs\n" + "".join(f"a{n},b{n % 7}\n" for n in range(60))

# Loads one rule, and waits to be killed or let go at the step that is named.
STALLING = """
import sys, lexent
from contextlib import contextmanager
class Stall(lexent.Progress):
    @contextmanager
    def task(self, description, total=None, unit=""):
        yield lambda done: None
        if description.startswith(sys.argv[2]):
            print("stalled", flush=True)
            sys.stdin.readline()
lexent.open(progress=Stall()).load("table", sys.argv[1], name="mine")
"""


def snapshots(workspace):
    return sorted(
        path.name for path in workspace.graph_folder.iterdir() if path.name not in ("current", "writer.lock")
    )


def triples(workspace):
    rows = workspace.sparql("SELECT * { ?s ?p ?o FILTER(?p NOT IN (lx:description, prov:endedAtTime)) }")
    return sorted((row["s"], row["p"], str(row["o"])) for row in rows)


def stalled_load(tmp_path, step):
    (tmp_path / "new.csv").write_text("lhs,rhs\nnew,rule\n")
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        [sys.executable, "-c", STALLING, tmp_path / "new.csv", step], stdin=pipe, stdout=pipe
    )
    assert process.stdout.readline().strip() == b"stalled"
    return process


def test_reading_an_empty_workspace_creates_nothing(workspace):
    assert workspace.rules("water") == workspace.resources() == []
    assert not workspace.home.exists()


def test_loading_a_name_again_replaces_it_and_leaves_one_snapshot(workspace, load_rules):
    load_rules("lhs,rhs\nold,rule\n")
    load_rules("lhs,rhs\nnew,rule\n")
    assert workspace.terms() == ["new", "rule"]
    assert len(snapshots(workspace)) == 1


def test_deleting_in_place_gives_the_same_graph_as_building_afresh(workspace, load_rules):
    load_rules(MANY, "big")
    before = triples(workspace)
    evidence = json.dumps({"senses": [["s.1", "s.2"]]}).replace('"', '""')
    load_rules(f'lhs,rhs,evidence\nA1,b1,"{evidence}"\nonly,here,\n', "small")
    load_rules("lhs,rhs\na1,elsewhere\n", "small")
    replaced = triples(workspace)
    workspace.reindex()
    assert triples(workspace) == replaced != before
    workspace.remove("small")
    assert triples(workspace) == before


def test_a_reader_sweeps_a_draft_only_once_its_writer_is_dead(workspace, load_rules, tmp_path):
    load_rules("lhs,rhs\nold,rule\n")
    with stalled_load(tmp_path, "Indexing") as process:
        assert lexent.open().terms() == ["old", "rule"]
        assert len(snapshots(workspace)) == 2
        process.kill()
    assert lexent.open().terms() == ["old", "rule"]
    assert len(snapshots(workspace)) == 1


def test_a_second_writer_waits_and_both_changes_land(workspace, tmp_path):
    (tmp_path / "second.csv").write_text("lhs,rhs\nsecond,rule\n")
    with stalled_load(tmp_path, "Indexing") as process:

        class LetGo(lexent.Progress):
            def note(self, message):
                assert "Waiting" in message
                process.stdin.close()

        lexent.open(progress=LetGo()).load("table", tmp_path / "second.csv")
    assert workspace.terms() == ["new", "rule", "second"]


def test_a_reader_keeps_its_snapshot_and_then_follows_the_change(workspace, load_rules):
    load_rules("lhs,rhs\nold,rule\n")
    other = lexent.open()
    pinned = other.reader()
    load_rules("lhs,rhs\nnew,rule\n")
    assert len(snapshots(workspace)) == 2
    assert pinned.terms(["mine"]) == [("old", "en"), ("rule", "en")]
    del pinned
    assert other.terms() == ["new", "rule"]
    assert len(snapshots(workspace)) == 1


def test_readers_never_fail_while_loads_land(workspace, load_rules):
    load_rules("lhs,rhs\na0,rule\n")
    with ThreadPoolExecutor(1) as pool:
        loads = pool.submit(lambda: [load_rules(f"lhs,rhs\na{n},rule\n") for n in range(1, 5)])
        while not loads.done():
            assert len(lexent.open().rules("rule")) == 1
        loads.result()


@pytest.mark.parametrize(
    "bad", [Rule("a", "b", prior=1.5), Rule("a", "b", "kin"), Rule("a", "b", score=float("inf"))]
)
def test_a_loaders_bad_rule_changes_nothing(workspace, load_rules, bad):
    load_rules("lhs,rhs\nold,rule\n")
    with pytest.raises(InputError):
        writer.put(workspace.graph_folder, Source([Rule("good", "rule"), bad]), Resource(name="mine"), SILENT)
    assert workspace.terms() == ["old", "rule"]


def edit_contents(workspace, **changes):
    (path,) = workspace.graph_folder.glob("*/contents.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return path.parent


def test_an_index_from_another_version_is_rebuilt_from_the_dumps(workspace, load_rules):
    load_rules(MANY)
    expected = lexent.open().rules()
    shutil.rmtree(edit_contents(workspace, index="0, another engine") / "index")
    assert lexent.open().rules() == expected


@pytest.mark.parametrize("files", ["*.sst", "CURRENT", "MANIFEST-*"])
@pytest.mark.parametrize("first", ["read", "load"])
def test_a_damaged_index_is_rebuilt_by_whoever_comes_first(workspace, load_rules, files, first):
    load_rules(MANY)
    for file in (edit_contents(workspace) / "index").glob(files):
        file.write_bytes(b"")
    if first == "load":
        load_rules("lhs,rhs\nnew,rule\n", "other")
    assert len(workspace.rules(resource="mine")) == 60
    assert len(snapshots(workspace)) == 1


def test_a_dump_that_is_cut_short_is_never_indexed_as_if_whole(workspace, load_rules):
    load_rules(MANY)
    (dump,) = edit_contents(workspace).glob("*.rules.*")
    dump.write_bytes(dump.read_bytes()[:-20])
    with pytest.raises(StorageError, match="cut short"):
        workspace.reindex()
    assert len(workspace.rules()) == 60
    load_rules(MANY)
    workspace.reindex()


def test_a_graph_from_a_later_release_is_refused_and_left_alone(workspace, load_rules):
    load_rules(MANY)
    folder = edit_contents(workspace, format=99)
    for attempt in (workspace.rules, lambda: load_rules(MANY), lambda: workspace.remove("mine")):
        with pytest.raises(StorageError, match="format version 99"):
            attempt()
    assert snapshots(workspace) == [folder.name]


def test_a_lost_pointer_never_costs_the_snapshot(workspace, load_rules):
    load_rules(MANY)
    (name,) = snapshots(workspace)
    (workspace.graph_folder / "current").write_text("")
    for attempt in (workspace.rules, lambda: load_rules(MANY, "other")):
        with pytest.raises(StorageError, match="cannot be opened"):
            attempt()
    assert snapshots(workspace) == [name]


def test_the_order_of_rows_and_the_hash_seed_change_nothing(tmp_path):
    rows = ["a,x,upward,0.5", "a,x,downward,0.7", "b,x,,0.7", "c,y,,0.1"]
    digests = set()
    for seed, order in enumerate([rows, rows[::-1]]):
        (tmp_path / "r.csv").write_text("\n".join(["lhs,rhs,context,score", *order]))
        command = [sys.executable, "-m", "lexent", "load", "table", tmp_path / "r.csv", "--format", "json"]
        out = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": str(seed)})
        digests.add(json.loads(out)[0]["digest"])
    assert len(digests) == 1


def test_ctrl_c_while_indexing_stays_ctrl_c_and_changes_nothing(workspace, load_rules, tmp_path):
    class Interrupt(lexent.Progress):
        def task(self, description, total=None, unit=""):
            if description.startswith("Indexing"):
                raise KeyboardInterrupt
            return super().task(description)

    load_rules("lhs,rhs\nold,rule\n")
    (tmp_path / "new.csv").write_text(MANY)
    with pytest.raises(KeyboardInterrupt):
        lexent.open(progress=Interrupt()).load("table", tmp_path / "new.csv")
    assert workspace.terms() == ["old", "rule"]
    assert len(snapshots(workspace)) == 1
