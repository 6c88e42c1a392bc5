import csv
import gzip
import random

import numpy as np
import pytest

import tallynet as tn
from tallynet._tabular import _text, open_table, write_table

ROWS = [["ann", "bob", "7"], ["NA", "None", "8"], ["zoë", "ann", "7"]]
CLEAN = "from,to,week\nann,bob,7\nNA,None,8\nzoë,ann,7\n"


def read(path, **options):
    with open_table(path, **options) as table:
        rows, lines = [], []
        for chunk in table:
            rows += map(list, zip(*(column.cells() for column in chunk.columns), strict=True))
            lines += chunk.lines.tolist()
        return table.names, rows, lines


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("header", [True, "guess"])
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
        "Mail, by week\n" + CLEAN.replace(",", ";"),
        '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(saved, text, header):
    assert read(saved(text), header=header)[:2] == (["from", "to", "week"], ROWS)


@pytest.mark.parametrize("header", [False, "guess", "expected"])
def test_a_table_without_a_header_keeps_its_first_row(saved, header):
    path = saved("Mail log\n" + CLEAN.split("\n", 1)[1])
    assert read(path, header=header, expect=["from", "to"]) == (["1", "2", "3"], ROWS, [2, 3, 4])


@pytest.mark.parametrize("names", ["a,,c,d", ",b,c,d", "a,b,c,"])
def test_an_unnamed_column_does_not_hide_the_header(saved, names):
    assert read(saved(names + "\n1,2,3,\n1,2,3,\n1,2,3,4\n1,2,3,\n"))[::2] == (
        names.split(","),
        [2, 3, 4, 5],
    )


def test_only_the_wanted_columns_are_kept(saved):
    with open_table(saved(CLEAN)) as table:
        (chunk,) = table.chunks([2, 0])
    assert [column.cells() for column in chunk.columns] == [["7", "8", "7"], ["ann", "NA", "zoë"]]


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
        (CLEAN.encode("latin-1"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_errors_name_the_cause(saved, text, message):
    with pytest.raises(tn.FormatError, match=message):
        read(saved(text))


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_the_csv_module_across_blocks(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(_text, "_BLOCK_BYTES", 100)
    draw = random.Random(seed)
    rows = [
        ["x" + "".join(draw.choices('ab,;"\n é', k=draw.randrange(20))) + "y" for _ in range(3)]
        for _ in range(200)
    ]
    with open(tmp_path / "t.csv", "w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([["p", "q", "r"], *rows])
    heights = [1 + "".join(row).count("\n") for row in rows]
    lines = (2 + np.cumsum([0, *heights[:-1]])).tolist()
    assert read(tmp_path / "t.csv", expect="pqr") == (["p", "q", "r"], rows, lines)


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz"])
def test_what_is_written_reads_back(tmp_path, name):
    texts = ["=1+1", "'=x", "-3", "@a", ' a,"b" ', "two\nlines", "'tis", "é"]
    numbers = np.random.default_rng(0).normal(size=8) * 10.0 ** np.arange(-160, 160, 40)
    write_table(tmp_path / name, ["+name", "value"], [[texts, numbers]] * 2)
    names, rows, _ = read(tmp_path / name)
    assert names == ["+name", "value"]
    assert [(text, float(number)) for text, number in rows] == 2 * [
        *zip(texts, numbers, strict=True)
    ]


def test_cells_that_differ_in_one_character_stay_apart(saved):
    cells = ["a" * at + "b" + "a" * rest for at in range(18) for rest in range(18)] * 2
    assert read(saved("\n".join(["name", *cells])))[1] == [[cell] for cell in cells]


def test_formulas_are_written_as_text(tmp_path):
    write_table(tmp_path / "t.csv", ["=a", "b"], [[["-x", "-2", None], np.array([-1, np.nan, 2])]])
    assert (tmp_path / "t.csv").read_text() == "'=a,b\n'-x,-1\n-2,\n,2\n"


def test_a_failed_write_leaves_the_old_file(saved):
    path = saved(CLEAN)
    with pytest.raises(tn.ModelError, match="differ in length"):
        write_table(path, ["a", "b"], [[["x"], ["y"]], [["x"], ["y", "z"]]])
    assert path.read_bytes() == CLEAN.encode()


@pytest.mark.parametrize("filling", [b"x", b" " * 1023 + b"\n"])
def test_a_gzip_bomb_is_refused(saved, filling):
    member = gzip.compress(filling * (2**22 // len(filling)))
    with pytest.raises(tn.TooLarge):
        read(saved(gzip.compress(CLEAN.encode()) + member * 1000, "t.csv.gz"))
