import csv
import gzip
import importlib.util
import random
import sys

import numpy as np
import pandas as pd
import pytest

import tallynet as tn
from tallynet._support import files
from tallynet._support.tables import _text, numbers, read_table, write_table

ROWS = [["ann", "bob", "7"], ["NA", "None", "8"], ["zoë", "ann", "7"]]
CLEAN = "from,to,week\nann,bob,7\nNA,None,8\nzoë,ann,7\n"


def read(path, **options):
    table = read_table(path, **options)
    frame = table.whole()
    rows = [[str(cell).strip(" ") for cell in row] for row in frame.to_numpy().tolist()]
    return table.names, rows, frame.index.tolist()


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("header", [True, None])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " , ")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "Mail log\n\n" + CLEAN,
        "Mail log,,\nExported:,today,\n,,\n" + CLEAN,
        "# Exported: today\n# By: me\n" + CLEAN,
        "Mail, by week\n" + CLEAN.replace(",", ";"),
        '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(saved, text, header):
    assert read(saved(text), header=header)[:2] == (["from", "to", "week"], ROWS)


@pytest.mark.parametrize("header", [False, None])
def test_a_table_without_a_header_keeps_its_first_row(saved, header):
    path = saved("Mail log\n" + CLEAN.split("\n", 1)[1])
    assert read(path, header=header, expect=["from", "to"]) == (["1", "2", "3"], ROWS, [2, 3, 4])


@pytest.mark.parametrize("names", ["a,,c,d", ",b,c,d", "a,b,c,"])
def test_an_unnamed_column_does_not_hide_the_header(saved, names):
    assert read(saved(names + "\n1,2,3,\n1,2,3,\n1,2,3,4\n1,2,3,\n"))[::2] == (
        names.split(","),
        [2, 3, 4, 5],
    )


@pytest.mark.parametrize(
    ("text", "header", "names", "rows"),
    [
        ('"user","item"\n"1","ann","tea"\n"2","bob","jam"\n', True, ["", "user", "item"], 2),
        ("user item\nr1 ann tea\nr2 bob jam\n", None, ["", "user", "item"], 2),
        ("ann,a|b\nbob,c|d\nann,a|b\n", False, ["1", "2"], 3),
        ("ann,tea\nbob,jam\nann,jam\n", None, ["1", "2"], 3),
        ("ann,tea\nbob,jam\nann,jam\n", True, ["ann", "tea"], 2),
        (",ann,tea\n,bob,tea\n", None, ["1", "2", "3"], 2),
        (",0,1\n0,1,1\n1,0,1\n", None, ["", "0", "1"], 2),
        ("u1,7\nu2,8.5\n", None, ["1", "2"], 2),
        (
            "entity1,relation,entity2\nAda,knew,Charles\n",
            None,
            ["entity1", "relation", "entity2"],
            1,
        ),
        ("word,n\nword,3\ndeed,4\n", None, ["word", "n"], 2),
        ("a;b;1,5\nc;d;2,5\n", False, ["1", "2", "3"], 2),
        ("Exported:,today\nwho,what\nann,tea\n", None, ["who", "what"], 1),
    ],
)
def test_the_first_row_is_the_header_unless_its_cells_recur(saved, text, header, names, rows):
    found = read(saved(text, "table.txt"), header=header)
    assert (found[0], len(found[1])) == (names, rows)


@pytest.mark.parametrize("header", [True, None])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_joined_with_their_headers_are_refused(saved, header, mark):
    with pytest.raises(tn.FormatError, match=":5: this row repeats the header"):
        read(saved(CLEAN + mark + CLEAN), header=header)


def test_a_row_may_equal_the_header_if_its_cells_are_ordinary(saved):
    assert len(read(saved("A,B\nA,B\nB,B\nA,A\n"))[1]) == 3


@pytest.mark.parametrize("rule", ["---|:---:|---", "-----+----+-----", "====|==|===="])
def test_a_rule_under_the_header_is_no_row(saved, rule):
    text = CLEAN.replace(",", "|").replace("\n", f"\n{rule}\n", 1)
    assert read(saved(text), header=None) == (["from", "to", "week"], ROWS, [3, 4, 5])


def test_expected_names_find_the_header_but_skip_no_data(saved):
    assert read(saved("Who,,When\n" + CLEAN), expect=["TO"])[:2] == (["from", "to", "week"], ROWS)
    assert read(saved("a,b\n1,1\n0,1\n"), expect=["0", "1"])[0] == ["a", "b"]
    assert len(read(saved("ann,head,acme\nbo,head,acme\n"), header=None, expect=["head"])[1]) == 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_separator_and_the_encoding_are_passed_on(saved, encoding):
    options = {"separator": ":", "encoding": encoding}
    assert read(saved(CLEAN.replace(",", ":").encode(encoding)), **options)[1] == ROWS


@pytest.mark.parametrize("options", [{"separator": ",,"}, {"encoding": "klingon"}, {"header": 0}])
def test_a_wrong_option_is_named(saved, options):
    with pytest.raises(tn.ModelError, match=f"{next(iter(options))} must be"):
        read(saved(CLEAN), **options)


def test_rows_of_empty_cells_can_be_kept(saved):
    assert read(saved("a,b\n,\n\n1,2\n"), keep_empty_rows=True)[1:] == (
        [["", ""], ["1", "2"]],
        [2, 4],
    )


def test_stray_quotes_in_tsv_swallow_no_rows(saved):
    path = saved('a\tb\n"Emma" novel\tx\n"open\ty\nz\tclosed"\n', "t.tsv")
    assert read(path)[1] == [['"Emma" novel', "x"], ['"open', "y"], ["z", 'closed"']]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "a,b,c,d\n", ":5: this row has 4 cells"),
        (CLEAN + "a,b\n", ":5: this row has 2 cells"),
        (CLEAN + 'a,"b,c\nd,e,f\n', ":5: a quote opens"),
        ("\n\n", "no table"),
        (CLEAN + 'a,"b,c"\n', ":5: this row has 2 cells"),
        ("ann\nann,bob\ncy,bob\n", ":1: this row has 1 cells"),
        ("Lee, Ann;tea\nRay, Bo;jam\n", "separator="),
        ("word,book\n" + "word,Emma\nthe,Ulysses\n" * 20, "header="),
        (CLEAN.encode("latin-1"), "not UTF-8.*encoding="),
        (CLEAN.encode("utf-16-le"), "encoding="),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_errors_name_the_cause(saved, text, message):
    with pytest.raises(tn.FormatError, match=message):
        read(saved(text), header=None)


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_the_csv_module_across_blocks(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(files, "_BLOCK_LENGTH", 20)
    monkeypatch.setattr(_text, "_BLOCK_LENGTH", 150)
    draw = random.Random(seed)
    rows = [
        [
            "x" + "".join(draw.choices('ab,;"\n é'[: 4 + seed], k=draw.randrange(20))) + "y"
            for _ in range(3)
        ]
        for _ in range(100)
    ]
    with open(tmp_path / "t.csv", "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["p", "q", "r"], *rows])
    heights = [1 + "".join(row).count("\n") for row in rows]
    lines = (2 + np.cumsum([0, *heights[:-1]])).tolist()
    assert read(tmp_path / "t.csv", expect="pqr") == (["p", "q", "r"], rows, lines)


PACKAGES = {"t.xlsx": "openpyxl", "t.parquet": "pyarrow"}


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.jsonl", *PACKAGES])
def test_what_is_written_reads_back(tmp_path, name):
    pytest.importorskip(PACKAGES.get(name, "pandas"))
    texts = ["=1+1", "'=x", "-3", "@a", 'a,"b"', "two\nlines", "'tis", "é", "#N/A", "007"]
    values = np.random.default_rng(0).normal(size=10) * 10.0 ** np.arange(-200, 200, 40)
    write_table(tmp_path / name, [pd.DataFrame({"+name": texts, "value": values})] * 2)
    names, rows, _ = read(tmp_path / name)
    assert names == ["+name", "value"]
    assert [text for text, _ in rows] == 2 * texts
    digits = 1e-15 * (name == "t.xlsx")  # A workbook keeps 16.
    np.testing.assert_allclose([float(value) for _, value in rows], [*values] * 2, rtol=digits)


@pytest.mark.parametrize("seed", range(10))
def test_written_text_agrees_with_pandas_in_any_order_of_columns(tmp_path, seed):
    rng = np.random.default_rng(seed)
    kinds = [
        lambda: rng.choice([0.1, np.nan, 1e-300, -np.inf, rng.random()], 6),
        lambda: rng.choice(["5%", "%s", "a,b", 'say "%d"', "two\nlines", None], 6),
        lambda: pd.array(rng.choice([1, None, 10**17], 6), "Int64"),
    ]
    frame = pd.DataFrame({f"%{at}": kinds[rng.integers(3)]() for at in range(1 + seed)})
    write_table(tmp_path / "t.csv", [frame[:2], frame[:0], frame[2:]])
    assert (tmp_path / "t.csv").read_text() == frame.to_csv(index=False, lineterminator="\n")


def test_names_split_over_two_rows_are_refused(saved):
    with pytest.raises(tn.FormatError, match=":2: the name 'cough' stands below"):
        read(saved("flu,Signs,\n,fever,cough\nyes,no,no\n"), expect=["flu", "fever", "cough"])


def test_a_merged_cell_stands_for_all_that_it_covers(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["Survey"], [], ["rain", "wet", "cold"], ["no", 0, 1], [None, 1], ["yes", 1]):
        book.active.append(row)
    for cells in ("A1:C2", "A4:A5", "B6:C6"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    rows = [["no", "0", "1"], ["no", "1", ""], ["yes", "1", "1"]]
    assert read(tmp_path / "t.xlsx") == (["rain", "wet", "cold"], rows, [4, 5, 6])


def test_formulas_are_written_as_text(tmp_path):
    frame = pd.DataFrame({"=a": ["-x", "-2", "a\r=b"], "b": [-1.5, np.nan, -np.inf]})
    write_table(tmp_path / "t.csv", frame)
    assert (tmp_path / "t.csv").read_text() == """\'=a,b\n\'-x,-1.5\n-2,\n"a\n=b",-inf\n"""
    openpyxl = pytest.importorskip("openpyxl")
    write_table(tmp_path / "t.xlsx", frame)
    cell = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A1"]
    assert (cell.value, cell.data_type) == ("=a", "s")


def test_a_workbook_may_have_a_title_and_a_cover_but_not_two_tables(tmp_path):
    pytest.importorskip("openpyxl")
    frame = pd.DataFrame(ROWS, columns=["from", "to", "week"]).astype({"week": int})
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Read me": []}).to_excel(book, sheet_name="cover", index=False)
        pd.DataFrame({"Mail log": []}).to_excel(book, sheet_name="log", index=False, startcol=1)
        frame.to_excel(book, sheet_name="log", index=False, startrow=2, startcol=1)
    assert read(tmp_path / "t.xlsx") == (["from", "to", "week"], ROWS, [4, 5, 6])
    with pd.ExcelWriter(tmp_path / "t.xlsx", mode="a") as book:
        frame.to_excel(book, sheet_name="more", index=False)
    with pytest.raises(tn.FormatError, match="'log', 'more'"):
        read(tmp_path / "t.xlsx")


def test_a_formula_without_its_value_is_not_an_empty_cell(tmp_path):
    pytest.importorskip("openpyxl")
    pd.DataFrame({"a": [1], "b": ["=A2+1"]}).to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(tn.FormatError, match="formula in B2"):
        read(tmp_path / "t.xlsx")


def test_json_lines_may_bring_a_column_late(saved):
    frame = read_table(saved('{"a": 1}\n\n{"b": "x", "a": 2}\n', "t.jsonl")).whole()
    assert frame.fillna("").to_dict("index") == {1: {"a": 1, "b": ""}, 3: {"a": 2, "b": "x"}}
    with pytest.raises(tn.FormatError, match=":2: each line must hold one JSON object"):
        read(saved('{"a": 1}\n{"a": \n', "t.jsonl"))


@pytest.mark.parametrize(("name", "package"), PACKAGES.items())
def test_a_missing_package_and_a_damaged_file_are_named(saved, monkeypatch, name, package):
    if importlib.util.find_spec(package):
        with pytest.raises(tn.FormatError, match="damaged"):
            read(saved(CLEAN, name))
    frame = pd.DataFrame({"a": [1]})
    for module in (package, "pyarrow.parquet"):
        monkeypatch.setitem(sys.modules, module, None)
    for call in (read, lambda path: write_table(path, frame)):
        with pytest.raises(tn.Error, match=f"pip install {package}"):
            call(saved(CLEAN, name))


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,200", "2.5"], None, [1200, 2.5]),
        (["1.200", "2,5"], None, [1200, 2.5]),
        (["1\u00a0200,5", "0,125", "NA"], None, [1200.5, 0.125, np.nan]),
        (["1,200", "3"], ".", [1200, 3]),
        (["1,200", "3"], ",", [1.2, 3]),
        (["3", "1,200"], None, "row 1: .*ambiguous: it may be 1200 or 1.2"),
        (["3", "1.200"], None, "row 1: .*ambiguous: it may be 1.2 or 1200"),
        (["3.000", "1.200"], None, [3, 1.2]),
        (["3", "1.200", "0.5"], None, [3, 1.2, 0.5]),
        (["3", "12 kg"], None, "row 1: .*'12 kg'"),
    ],
)
def test_numbers_as_people_write_them(cells, decimal, expected):
    table = read_table(pd.DataFrame({"n": cells}))
    if isinstance(expected, str):
        with pytest.raises(tn.ModelError, match=expected):
            numbers(table, table.first["n"], decimal)
    else:
        np.testing.assert_equal(numbers(table, table.first["n"], decimal), expected)


def test_a_failed_write_leaves_the_old_file(saved):
    path = saved(CLEAN)
    with pytest.raises(ZeroDivisionError):
        write_table(path, (pd.DataFrame({"a": [1 / n]}) for n in (1, 0)))
    assert path.read_bytes() == CLEAN.encode()
    with pytest.raises(tn.ModelError, match=r"not as \.xls"):
        write_table(path.with_suffix(".xls"), pd.DataFrame())


@pytest.mark.parametrize("filling", [b"x", b" " * 1023 + b"\n"])
def test_a_gzip_bomb_is_refused(saved, filling):
    member = gzip.compress(filling * (2**22 // len(filling)))
    with pytest.raises(tn.TooLarge):
        read(saved(gzip.compress(CLEAN.encode()) + member * 1000, "t.csv.gz"))


@pytest.mark.filterwarnings("ignore:The xlrd engine")
def test_merged_cells_are_filled_in_the_old_workbooks_too(tmp_path):
    pytest.importorskip("xlrd")
    book = pytest.importorskip("xlwt").Workbook()
    sheet = book.add_sheet("cases")
    sheet.write_merge(0, 1, 0, 2, "Survey")
    sheet.write_merge(3, 4, 0, 0, "no")
    sheet.write_merge(5, 5, 1, 2, 1)
    cells = [(2, 0, "rain"), (2, 1, "wet"), (2, 2, "cold"), (3, 1, 0), (3, 2, 1), (4, 1, 1)]
    for cell in (*cells, (5, 0, "yes")):
        sheet.write(*cell)
    book.save(tmp_path / "t.xls")
    rows = [["no", "0", "1"], ["no", "1", ""], ["yes", "1", "1"]]
    assert read(tmp_path / "t.xls") == (["rain", "wet", "cold"], rows, [4, 5, 6])
