import csv
import gzip
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lexent.errors import InputError
from lexent.text import table_json
from lexent.text.files import read_lines
from lexent.text.lists import read_list
from lexent.text.tables import read_table, write_table

RULES = [("lake", "water", 0.9), ("São Paulo", "city", None)]
AWKWARD = [
    *["null", "NA", "nan", "true", "007", "C++", "Mills, Erland", '5" disk', "São Paulo", "a\\b", "1.10"],
    *[
        'x" } DROP ALL #',
        "<script>",
        "=1+1",
        "'=1+1",
        "-ism",
        "'tis",
        '"quoted"',
        "a\tb",
        "two\nlines",
        "_x000A_",
    ],
]


@pytest.fixture
def write(tmp_path):
    def write(content, name="rules.csv"):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


def rules(path, **options):
    rows = read_table(path, ["lhs", "rhs"], ["prior"], **options)
    return [(row["lhs"], row["rhs"], row.number("prior")) for row in rows]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.csv", "lhs,rhs,prior\nlake,water,0.9\nSão Paulo,city,\n"),
        ("packed.csv.gz", "lhs,rhs,prior\nlake,water,0.9\nSão Paulo,city"),
        (
            "excel.csv",
            "\ufeffMy rules;;\r\n;;\r\nLHS;RHS;Prior\r\nlake;water;0,9\r\n;;\r\nSão Paulo;city;\r\n",
        ),
        ("stated.csv", "sep=|\nlhs|rhs|prior\nlake|water|90%\nSão Paulo|city|\n"),
        ("spaced.csv", 'note, rhs , lhs, prior\n"a, b", water, lake, .9\n, city, "São Paulo",\n'),
        ("title.csv", '"An open quote\nlhs,rhs,prior\nlake,water,9e-1\nSão Paulo,city,\n'),
        ("joined.csv", "lhs,rhs,prior\nlake,water,0.9\n\ufefflhs,rhs,prior\nSão Paulo,city,\n"),
        ("mac.txt", "lhs\trhs\tprior\rlake\twater\t0.9\rSão Paulo\tcity\t\r"),
        ("quoted.tsv", '"lhs"\t"rhs"\t"prior"\n"lake"\t"water"\t0.9\n"São Paulo"\t"city"\t\n'),
        ("lines.jsonl", '{"lhs":"lake","rhs":"water","prior":0.9}\n\n{"RHS":"city","lhs":"São Paulo"}\n'),
        (
            "array.json",
            '[\n{"lhs":"lake",\n"rhs":"water","prior":0.9} ,\n{"lhs":"São Paulo","rhs":"city"}\n]\n',
        ),
    ],
    ids=lambda value: value[:12],
)
def test_files_as_people_save_them_read_as_the_clean_one(write, name, text):
    assert rules(write(text, name)) == RULES


def test_options_name_the_columns_and_the_encoding(write):
    assert (
        rules(write("1\tlake\twater\t0.9\n2\tSão Paulo\tcity\t\n"), columns=["-", "lhs", "rhs", "prior"])
        == RULES
    )
    other = write("a,right,prior\nlake,water,0.9\nSão Paulo,city,\n".encode("cp1252"))
    assert rules(other, rename={"lhs": "a"}, aliases={"rhs": ["right"]}, encoding="cp1252") == RULES


def test_quotes_in_plain_tsv_are_text(write):
    path = write('lhs\trhs\n"Stop\tsaid he\n"Jaws"\tfilm\n5" disk\tend"\n', "a.tsv")
    assert rules(path) == [('"Stop', "said he", None), ('"Jaws"', "film", None), ('5" disk', 'end"', None)]


def test_the_table_is_found_among_a_workbooks_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in [["Title"], [], ["LHS", "rhs", "prior"], *RULES, [7.0, True]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert rules(tmp_path / "a.xlsx") == [*RULES, ("7", "true", None)]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="2 sheets could be the table"):
        rules(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.jsonl", "\n", "empty"),
        ("a.csv", "lake,water\n", "line 1: no column named 'lhs', 'rhs'.*--columns lhs,rhs"),
        ("a.csv", "My rules;;\nfrom;to;why\n", "line 2: no column named .*Found: 'from', 'to', 'why'"),
        ("a.csv", "lhs,rhs,LHS\n", "2 columns are named 'lhs'"),
        ("a.csv", 'lhs,rhs\n"a\nb",c\nMills, Erland,man\n', "line 4: 3 cells where the header has 2"),
        ("a.csv", 'lhs,rhs\na,b\n"c,d\n', "line 3: a cell opens with a quote"),
        ("a.csv", "lhs,rhs,prior\na,b,nan\n", "line 2: prior is 'nan'"),
        ("a.csv", "lhs;rhs;prior\na;b;1,234\n", "line 2: .* could mark thousands or decimals"),
        ("a.csv", "lhs,rhs\nSão,b\n".encode("cp1252"), "not UTF-8 text.*--encoding"),
        ("a.csv", "lhs,rhs\n".encode("utf-16-le"), "not UTF-8 text.*--encoding"),
        ("a.csv.bz2", "lhs,rhs\n", "not a .bz2 file"),
        ("a.xlsx", "lhs,rhs\n", "not a readable XLSX"),
        ("a.ods", "", "does not read .ods"),
        ("a.csv", "lhs rhs\na b\n", "line 1: .* found only one: 'lhs rhs'. Separate them"),
        ("a.csv", "lhs,rhs\na,b\0\0\0", "not UTF-8 text"),
        ("a.jsonl", '{"lhs":"a","rhs":"b"}\n{"lhs":"a"}', "line 2: the object has no key 'rhs'"),
        ("a.jsonl", '{"lhs":{},"rhs":"b"}', "'lhs' is nested"),
        ("a.jsonl", '{"lhs":"\\ud800","rhs":"b"}', "surrogate"),
        ("a.json", '\n[{"lhs":"a",\n"rhs":"b"},\n3]', "line 4: expected an object"),
        ("a.json", '[{"lhs":"a","rhs":"b"},\n{"lhs":', "line 2: not valid JSON"),
        ("a.json", '[{"lhs":"a","rhs":"b"}', "not valid JSON"),
        ("a.json", '[{"lhs":"a","rhs":"b"}] []', "not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_faults_name_the_file_the_line_and_the_cause(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        rules(write(content, name))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7%", 0.07),
        ("0,125", 0.125),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("1 234,5", 1234.5),
        ("−2", -2),
    ],
)
def test_regional_numbers(write, text, value):
    assert rules(write(f"lhs;rhs;prior\na;b;{text}\n")) == [("a", "b", value)]


def test_flags(write):
    *answers, unsure = read_table(write("id,ok\n1,Yes\n2,FALSE\n3,\n4,maybe\n"), ["id", "ok"], ["absent"])
    assert [row.flag("ok") for row in answers] == [True, False, None]
    assert "absent" not in unsure
    with pytest.raises(InputError, match="line 5: ok is 'maybe'"):
        unsure.flag("ok")


def test_a_json_array_is_streamed(write, monkeypatch):
    monkeypatch.setattr(table_json, "MAX_LINE", 30)
    text = "[\n" + ",\n".join(f'{{"lhs":"a",\n"rhs":{n}}}' for n in range(50))
    rows = read_table(write(text + "]\n", "a.json"), ["lhs", "rhs"])
    assert [(row.line, row["rhs"]) for row in rows] == [(2 + 2 * n, str(n)) for n in range(50)]
    with pytest.raises(InputError, match="line 102: the object has over"):
        rules(write(f'{text},\n{{"lhs":"{"a" * 99}"}}]', "a.json"))


def test_a_merged_cell_stands_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Title"], ["lhs", "rhs", "prior"], ["lake", "water", 0.9], ["sea"], ["oak", "tree"]]:
        book.active.append(row)
    for cells in ("A1:C1", "B3:B4", "C3:C4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert rules(tmp_path / "a.xlsx") == [
        ("lake", "water", 0.9),
        ("sea", "water", 0.9),
        ("oak", "tree", None),
    ]


def test_excels_unicode_text_needs_its_encoding(write):
    path = write("\ufefflake\twater\t0,9\r\nSão Paulo\tcity\t\r\n".encode("utf-16-le"), "A.TXT")
    with pytest.raises(InputError, match="--encoding utf-16"):
        rules(path, columns="lhs,rhs,prior")
    for encoding in ("utf-16", "utf-16-le"):
        assert rules(path, columns="lhs,rhs,prior", encoding=encoding) == RULES


@pytest.mark.parametrize("text", ['text\n"Yes, a lake"\nNo; a sea\n', 'text\nYes, a lake\n"No; a sea"\n'])
def test_one_column_from_either_kind_of_csv(write, text):
    assert [row["text"] for row in read_table(write(text), ["text"])] == ["Yes, a lake", "No; a sea"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", '# Mine\nlake\xa0\r\rMills, Erland\r5" disk'),
        ("a.txt", 'lake\t\t\r\n\t\t\r\n"Mills, Erland"\t\t\r\n"5"" disk"\t\t\r\n'),
        ("A.CSV.gz", '\ufeffsep=;\nlake;\n;\nMills, Erland;\n"5"" disk";\n'),
        ("a.csv", 'lake,,\n"Mills, Erland",,\n"5"" disk",,\n'),
    ],
)
def test_a_list_as_people_save_it(write, name, text):
    assert [item for _, item in read_list(write(text, name))] == ["lake", "Mills, Erland", '5" disk']


def test_a_list_has_one_column(write, tmp_path):
    write_table(book := tmp_path / "a.xlsx", ["lake"], [{"lake": "a, b"}])
    assert list(read_list(book)) == [(1, "lake"), (2, "a, b")]
    write_table(book, ["lake", "7"], [])
    for path in (book, write("lake,7"), write("301\tlake", "a.txt")):
        with pytest.raises(InputError, match="line 1: several columns"):
            list(read_list(path))


def test_no_encoding_is_offered_where_there_is_no_such_option(cli, write):
    run = cli("load", "table", write("lhs,rhs\na,b"), "--only-rhs", write("São".encode("cp1252"), "a.txt"))
    assert run.err.endswith("Save it as UTF-8.\n")


def test_lines_are_numbered_and_stripped(write):
    assert list(read_lines(write("\ufefflake \r\n\r\n\ufeffsea"))) == [(1, "lake"), (3, "sea")]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "a.xlsx", "a.csv.gz", "a.tsv.xz", "a.xlsx.gz"])
def test_awkward_terms_come_back_as_typed(tmp_path, name):
    rows = [{"lhs": term, "rhs": term, "prior": -0.5} for term in AWKWARD]
    assert write_table(tmp_path / name, ["lhs", "rhs", "prior"], rows) == len(AWKWARD)
    assert rules(tmp_path / name) == [(term, term, -0.5) for term in AWKWARD]


CELLS = st.text("ab é\"',;|\t\n\r=+-@\\{[", min_size=1).filter(lambda text: text == text.strip())


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(["csv", "tsv", "jsonl"]))
def test_any_text_comes_back(tmp_path, pairs, suffix):
    write_table(tmp_path / f"a.{suffix}", ["lhs", "rhs"], [{"lhs": lhs, "rhs": rhs} for lhs, rhs in pairs])
    assert rules(tmp_path / f"a.{suffix}") == [(*pair, None) for pair in pairs]


def test_a_spreadsheet_sees_no_formula(tmp_path):
    row = {"a": "=1+1", "b": "x;=2", "c": -1, "d": ["up", "down"], "e": True, "f": None}
    write_table(out := io.StringIO(), list(row), [row])
    assert out.getvalue().splitlines()[1] == '\'=1+1,"x;=2",-1,up+down,true,'
    assert next(csv.reader(out.getvalue().splitlines())) == list(row)
    write_table(tmp_path / "a.xlsx", list(row), [row])
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_failed_write_keeps_the_old_file(write):
    def rows():
        yield {"lhs": "a"}
        raise KeyboardInterrupt

    path = write("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, ["lhs"], rows())
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("rules.csv", "old")]
