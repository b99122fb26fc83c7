import pytest
import urllib3

import lexent

RULES = """lhs,rhs,relation,prior
lake,water,hypo,0.9
river,water,hypo,0.8
H2O,water,syn,0.7
water,liquid,hypo,0.9
pond,lake,hypo,0.9
dog,animal,hypo,0.9
dog,poodle,hyper,0.9
São Paulo,city,instance,0.9
<img src=x onerror=alert(1)>,city,hypo,0.5
customer service,help,hypo,0.5
""" + "".join(f"thing {number:02},crowd,hypo,0.5\n" for number in range(60))
TEXTS = "Lake pollution grows.\nWater pollution <b>fell</b>.\nRiver pollution is old news.\n"


def fill(workspace):
    workspace.home.mkdir(exist_ok=True)
    (workspace.home / "mine.csv").write_text(RULES, "utf-8")
    workspace.load("table", workspace.home / "mine.csv")


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A small workspace with a corpus. Tests add studies to it, and leave its rules alone."""
    with lexent.open(tmp_path_factory.mktemp("served")) as workspace:
        fill(workspace)
        (workspace.home / "texts.txt").write_text(TEXTS)
        workspace.corpus.add("tiny", workspace.home / "texts.txt", jobs=1)
        yield workspace


@pytest.fixture
def filled(workspace):
    """A workspace of the test's own, with the same rules."""
    fill(workspace)
    return workspace


@pytest.fixture(scope="session")
def url(served, serving):
    with serving(served) as address:
        yield address


@pytest.fixture
def study(served, request):
    """The name of a new study of three items."""
    name = request.node.originalname[:60]
    served.eval.sample(name, corpus="tiny", hypotheses=["water pollution"], resource="mine")
    yield name
    served.eval.remove(name, force=True)


@pytest.fixture(scope="session")
def http():
    with urllib3.PoolManager(retries=False, maxsize=32, timeout=300) as pool:
        yield pool
