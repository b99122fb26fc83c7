"""The time, memory and disk that `lexent load table` takes, beside rdflib's memory store on a part of the rules."""

import json
import sys
import tempfile
from pathlib import Path

from harness import LEXENT, arguments, run, show
from synthetic import write_rules


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[40_000, 400_000, 4_000_000])
    rows = []
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            table, home, triples = Path(folder, "rules.tsv"), Path(folder, "home"), Path(folder, "rules.nt")
            write_rules(table, size)
            load = run([*LEXENT, "--home", home, "load", "table", table, "--format", "json"])
            rules = json.loads(load.out)[0]["rules"]
            disk = sum(path.stat().st_size for path in home.rglob("*")) // rules
            rows.append(
                {"store": "lexent", "rules": rules, "s": load.seconds, "MB": load.megabytes, "B/rule": disk}
            )
            if size <= 100_000:
                run([*LEXENT, "--home", home, "export", "ntriples", "-o", triples])
                parse = run(
                    [sys.executable, "-c", "import rdflib, sys; rdflib.Graph().parse(sys.argv[1])", triples]
                )
                rows.append({"store": "rdflib", "rules": rules, "s": parse.seconds, "MB": parse.megabytes})
    show(rows)


if __name__ == "__main__":
    main()
