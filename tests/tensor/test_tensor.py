import gzip
import pickle
import random
import re
import zipfile
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import tallynet as tn
from tallynet._support import files
from tallynet._support.tables import _text
from tallynet.tensor import _events

EVENTS = "who,whom,week,n\nbob,ann,w10,2\nann,bob,w9,1\nbob,ann,w10,3\ncy,ann,w9,0\n"


def cells(tensor):
    return dict(zip(map(tuple, tensor.indices.tolist()), tensor.values.tolist(), strict=True))


def same(a, b):
    return (a.shape, a.modes, a.labels, cells(a)) == (b.shape, b.modes, b.labels, cells(b))


@pytest.mark.parametrize("count", [30, 500, 70_000])
@pytest.mark.parametrize("valued", [False, True])
@pytest.mark.parametrize(
    "shape",
    [(3, 4), (5, 1, 4), (2,) * 9, (900, 800, 700), (2**31 - 1,) * 2, (2**31 - 1, 70_000, 3, 10**6)],
)
def test_cells_are_sorted_and_added_up(shape, valued, count):
    rng = np.random.default_rng(0)
    # Few indices in each mode, so that cells agree in some modes and differ in the rest.
    pools = [rng.integers(0, size, 12) for size in shape]
    indices = np.column_stack([rng.choice(pool, count) for pool in pools])
    values = rng.integers(0, 3, count) if valued else np.ones(count)
    expected = Counter()
    for cell, value in zip(indices.tolist(), values.tolist(), strict=True):
        expected[tuple(cell)] += value
    tensor = tn.SparseTensor(indices, values if valued else None, shape)
    assert list(cells(tensor).items()) == sorted((+expected).items())
    in_order, sums = zip(*sorted(expected.items()), strict=True)
    assert same(tn.SparseTensor(in_order, sums, shape), tensor)


@pytest.mark.parametrize("kind", ["u1", "i2", "u2", "i4", ">i4", "u4", "u8", "f2", "f8", "?"])
def test_indices_of_any_type_and_layout(kind):
    indices = np.array([[1, 0, 1], [0, 1, 1], [1, 0, 0]], kind)
    assert cells(tn.SparseTensor(indices[::-1, :2])) == {(0, 1): 1, (1, 0): 2}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        *((([[0, 0], [1, 1]], [1, bad]), tn.ModelError, "row 1") for bad in (-1, np.nan, np.inf)),
        (([[0, 0], [-1, 1]],), tn.ModelError, "row 1.*negative"),
        (([[0, 0], [0.5, 1]],), tn.ModelError, "row 1.*whole"),
        (([[0, 2]], [1], (2, 2)), tn.ModelError, "outside its size"),
        (([[0], [1]],), tn.ModelError, "from 2 to 32 modes"),
        (([[0, 0]], [1, 2]), tn.ModelError, "2 values for 1 rows"),
        (([[0, 0]], []), tn.ModelError, "0 values for 1 rows"),
        (([[0, 0], [0, 0]], [1e50, 1e50]), tn.ModelError, "adds up to over"),
        (([[0, 0]], ["many"]), tn.ModelError, "real numbers"),
        (([[0, 0], [1, 10**9]],), tn.TooLarge, "row 1"),
        (([[0, 0]], [1], (2, 2**60)), tn.TooLarge, "slices"),
    ],
)
def test_bad_coordinates_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        tn.SparseTensor(*arguments)


FRAME = pd.DataFrame({"a": ["x", "y"], "b": ["z", "z"]})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tn.SparseTensor([[0, 1]], modes=3), "modes must be a list"),
        (lambda: tn.SparseTensor([[0, 1]], labels={"a": ["x"]}), "labels must be a list"),
        (lambda: tn.SparseTensor([[0, 1]], labels=[1, 2]), "labels must be a list"),
        (lambda: tn.read_tensor("t.csv", 3), "columns must be a list"),
        (lambda: tn.read_tensor("t.csv", header=0), "header must be"),
        (lambda: tn.read_tensor("t.tns", shape=(2.5, 3)), "shape must be whole"),
        (lambda: tn.as_tensor(FRAME, "ab"), "not the one text"),
        (lambda: tn.as_tensor(FRAME.assign(c=[[1], [2]])), "'c' holds something"),
        (lambda: tn.as_tensor(FRAME.assign(c=["u", ""])), "row 1: column 'c' is empty"),
        (lambda: tn.as_tensor(FRAME.assign(n=pd.Timestamp(0)), count="n"), "real numbers"),
        (lambda: tn.as_tensor(SimpleNamespace(columns=["a", "b"])), "a tensor must be"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(tn.ModelError, match=message):
        call()


def test_a_mode_with_labels_has_as_many_slices():
    assert tn.SparseTensor([[0, 1]], labels=[["a", "b", "c"], None]).shape == (3, 2)


def test_a_huge_shape_is_never_made_dense():
    tensor = tn.SparseTensor([[14_999, 14_999, 9_999]])
    assert tensor.shape == (15_000, 15_000, 10_000)
    with pytest.raises(tn.TooLarge):
        tensor.to_dense()


def test_arrays_of_other_libraries():
    sparse, pyttb = pytest.importorskip("scipy.sparse"), pytest.importorskip("pyttb")
    dense = np.random.default_rng(0).poisson(0.5, (4, 5, 3))
    for given in (dense, dense.tolist(), pyttb.tensor(dense), tn.as_tensor(dense).to_pyttb()):
        assert np.array_equal(tn.as_tensor(given).to_dense(), dense)
    assert np.array_equal(tn.as_tensor(sparse.csr_matrix(dense[0])).to_dense(), dense[0])
    assert tn.as_tensor(pyttb.sptensor(shape=(2, 3))).nnz == 0
    with pytest.raises(tn.ModelError, match=r"cell \(1, 0\)"):
        tn.as_tensor([[1, 2], [-1, 0]])


def test_events_from_a_file_and_a_frame(tmp_path):
    path = tmp_path / "mail.csv"
    path.write_text(EVENTS)
    tensor = tn.read_tensor(path, count="N")
    assert tensor.modes == ["who", "whom", "week"]
    assert tensor.labels == [["ann", "bob", "cy"], ["ann", "bob"], ["w9", "w10"]]
    assert cells(tensor) == {(0, 1, 0): 1, (1, 0, 1): 5}
    assert same(tensor, tn.as_tensor(pd.read_csv(path), count="n"))
    assert tensor.to_frame().to_numpy().tolist() == [
        ["ann", "bob", "w9", 1],
        ["bob", "ann", "w10", 5],
    ]
    assert tn.read_tensor(path).shape == (3, 2, 2, 4)
    assert tn.read_tensor(path, pd.Index(["who", "n"])).ndim == 2
    assert cells(tn.read_tensor(path, ["week", 1])) == {(0, 0): 1, (0, 1): 1, (1, 0): 2}


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "2", "2.5", "10"],
        ["a9", "a10", "b1"],
        ["13/01/2024", "02/02/2024", "01/01/2025"],
        ["1/13/24", "2/2/24", "1/1/25"],
        ["30 Jan 2024", "2 Feb 2024"],
        ["April 9, 2024", "May 1, 2024", "December 3, 2024"],
        ["12/20/2023 2:00 PM", "1/5/2024 12:30 AM", "1/5/2024 9:00 AM", "1/5/2024 1:00 PM"],
        ["2024-01-05 9 am", "2024-01-05 1 pm"],
        ["2024-01-05T09:00+05:00", "2024-01-05T08:00Z"],
        ["31.12.2023", "1.1.2024 00:30", "1.1.2024 10:00:00"],
        ["9:00 AM", "11:00 AM", "1:00 PM"],
        ["Monday", "Thu", "friday"],
        ["Jan", "Feb", "April"],
    ],
)
def test_labels_are_sorted(labels):
    assert tn.as_tensor(pd.DataFrame({"a": labels[::-1], "b": "x"})).labels[0] == labels


@pytest.mark.parametrize("prefix", ["", "a long shared start "])
def test_names_are_sorted_naturally(prefix):
    draw = random.Random(0)
    pieces = [*"a-é0019\ud800", "12345678", "same words_"]
    names = [prefix + "".join(draw.choices(pieces, k=draw.randint(1, 6))) for _ in range(3000)]

    def key(name):
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(60), name), name

    tensor = tn.as_tensor(pd.DataFrame({"a": names, "b": "x"}, dtype=object))
    assert tensor.labels[0] == sorted(set(names), key=key)
    assert dict(zip(tensor.labels[0], tensor.values, strict=True)) == Counter(names)


@pytest.mark.parametrize("kind", ["int8", "int64", "uint8", "Int64", "object"])
@pytest.mark.parametrize("rows", [5, 500])
def test_whole_numbers_become_labels_in_order(kind, rows):
    numbers = np.random.default_rng(0).integers(0 if kind == "uint8" else -128, 128, rows)
    tensor = tn.as_tensor(pd.DataFrame({"a": pd.Series(numbers).astype(kind), "b": "x"}))
    distinct, counts = np.unique(numbers, return_counts=True)
    assert tensor.labels[0] == list(map(str, distinct))
    assert np.array_equal(tensor.values, counts)


def test_counts_in_any_spelling_and_in_a_column_that_is_also_a_mode(tmp_path):
    (tmp_path / "e.csv").write_text('a,n\nx,1.5\nx,+2\nx," 3 "\nx,4e1\n')
    assert tn.read_tensor(tmp_path / "e.csv", ["a", "n"], "n").values.sum() == 46.5
    assert tn.read_tensor(tmp_path / "e.csv", ["a", "n"], "n").shape == (1, 4)


def test_a_european_file_with_decomposed_accents(tmp_path):
    (tmp_path / "e.csv").write_text("a;b;n\nzo\u00eb;x;1,5\nzoe\u0308;x;2\n", encoding="utf-8")
    assert cells(tn.read_tensor(tmp_path / "e.csv", count="n")) == {(0, 0): 3.5}


def test_a_long_log_is_added_up_on_the_way(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_LENGTH", 200)
    monkeypatch.setattr(_text, "_BLOCK_LENGTH", 1000)
    monkeypatch.setattr(_events, "_ROWS_AT_ONCE", 50)
    monkeypatch.setattr(_events, "_CELLS_AT_ONCE", 400)
    frame = pd.DataFrame(np.random.default_rng(0).integers(-3, 12, (2000, 2)), columns=["a", "b"])
    frame.to_csv(tmp_path / "log.csv")
    tensor = tn.read_tensor(tmp_path / "log.csv")
    assert tensor.labels[0] == [str(number) for number in range(-3, 12)]
    assert np.array_equal(tensor.to_dense(), pd.crosstab(frame.a, frame.b))


def test_a_frame_keeps_declared_categories_and_names_bad_rows():
    sizes = pd.Categorical(["small", "large"], ["small", "medium", "large"])
    frame = pd.DataFrame({"size": sizes, "day": pd.to_datetime(["2024-02-01", "2024-01-05"])})
    assert tn.as_tensor(frame).labels == [
        ["small", "medium", "large"],
        ["2024-01-05", "2024-02-01"],
    ]
    with pytest.raises(tn.ModelError, match=r"row 1: .*not negative"):
        tn.as_tensor(frame.assign(n=[1, -2]), count="n")
    with pytest.raises(tn.ModelError, match="row 0: column 'who' is empty"):
        tn.as_tensor(frame.assign(who=[None, "ann"]))


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        *(
            ("e.csv", f"{EVENTS}a,b,c,{n}\n", {"count": "n"}, ":6: a count")
            for n in ("-1", "nan", "inf", "")
        ),
        ("e.csv", EVENTS + "a,,c,1\n", {}, ":6: column 'whom' is empty"),
        ("e.csv", EVENTS, {"columns": ["who", "when"]}, "no columns are named 'when'"),
        ("e.csv", "a;b;n\nx;y;1.200\n", {"count": "n"}, "ambiguous"),
        ("e.csv", 'a,b,n\nx,y,"1,200"\n', {"count": "n"}, ":2: .*decimal="),
        ("e.csv", "a,b\n", {}, "no rows"),
        ("t.tns", "1 1 1\n0 1 1\n", {}, ":2: .*start at 1"),
        ("t.tns", "1 1 1\n\n1 1 1 1\n", {}, ":3: 4 numbers"),
        ("t.tns", "1 x 1\n", {}, ":1: 'x' is not an index"),
        *(("t.tns", f"1 1 1\n2 2 {n}\n", {}, ":2: a count") for n in ("-1", "nan", "inf", "1e999")),
        ("t.tns", "sptensor\n2\n2 2\n3\n1 1 1\n", {}, "states 3 cells"),
        ("t.tns", "3\n2 2\n1 1 1\n", {}, ":2: expected the sizes of the 3 modes"),
        ("t.tns", "# nothing\n", {}, "no cells"),
        ("t.npz", "text", {}, "not saved by tallynet"),
    ],
)
def test_bad_files_name_the_line(tmp_path, name, text, options, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(tn.FormatError, match=message):
        tn.read_tensor(tmp_path / name, **options)


def test_tns_with_its_labels(tmp_path):
    path = tmp_path / "t.TNS.gz"
    path.write_bytes(gzip.compress(b"# a comment\r\n1 3 2.5\r\n\r\n2\t1 1e0 # more\r\n1 3 1"))
    assert cells(tn.read_tensor(path)) == {(0, 2): 3.5, (1, 0): 1}
    assert tn.read_tensor(path).labels == [["1", "2"], ["1", "2", "3"]]
    assert tn.read_tensor(path, shape=(4, 4)).shape == (4, 4)
    labels = "mode\tmode_name\tindex\tlabel\n1\twho\t2\tbob\n1\twho\t1\tNA\n1\twho\t3\tcy\n"
    (tmp_path / "t.labels.tsv").write_text(labels)
    tensor = tn.read_tensor(path)
    assert (tensor.shape, tensor.modes[0], tensor.labels[0]) == ((3, 3), "who", ["NA", "bob", "cy"])


@pytest.mark.parametrize("header", ["sptensor\n3\n2 3 4\n2\n", "3\n2 3 4\n", "# x\n3 2\n2 3 4\n"])
def test_a_tns_header_gives_the_shape(tmp_path, header):
    (tmp_path / "t.tns").write_text(header + "1 2 3 3.0e+00\n2.0 1.000e+00 1 4\n")
    tensor = tn.read_tensor(tmp_path / "t.tns")
    assert (tensor.shape, cells(tensor)) == ((2, 3, 4), {(0, 1, 2): 3, (1, 0, 0): 4})


@pytest.mark.parametrize("ending", ["\n", " \n", "\t# note\n"])
def test_tns_lines_read_alike_however_they_are_spaced(tmp_path, ending):
    draw = random.Random(0)
    rows = [
        [*draw.choices(["1", "02", "30"], k=2), draw.choice(["7", "0", "2.5", "1e2", "9" * 20])]
        for _ in range(300)
    ]
    lines = (draw.choice([" ", "\t", "  "]).join(row) + ending for row in rows)
    (tmp_path / "t.tns").write_text("".join(lines))
    table = np.array(rows, float)
    assert cells(tn.read_tensor(tmp_path / "t.tns")) == cells(
        tn.SparseTensor(table[:, :2] - 1, table[:, 2])
    )


def test_a_stray_index_is_refused(tmp_path):
    (tmp_path / "t.tns").write_text(f"1 1 1\n2 {2**60} 1\n")
    with pytest.raises(tn.TooLarge, match=r"t\.tns:2"):
        tn.read_tensor(tmp_path / "t.tns")


@pytest.mark.parametrize("name", ["t.npz", "t.npz.gz"])
@pytest.mark.parametrize("largest", [255, 256, 65_535, 65_536, 2.5])
@pytest.mark.parametrize("labels", [["a", ""], ["two\nlines", "b"]])
def test_saving_loses_nothing(tmp_path, name, largest, labels):
    tensor = tn.SparseTensor([[0, int(largest)], [1, 0]], [largest, 1], labels=[labels, None])
    tensor.save(tmp_path / name)
    assert same(tn.read_tensor(tmp_path / name), tensor)


def test_saving_and_pickling(tmp_path):
    tensor = tn.SparseTensor([[0, 1], [1, 5]], [2, 0.5], labels=[["=é", "b"], None])
    tensor.save(tmp_path / "t.npz")
    assert same(tn.read_tensor(tmp_path / "t.npz"), tensor)
    assert same(pickle.loads(pickle.dumps(tensor)), tensor)
    with pytest.raises(tn.FormatError, match="holds a tensor"):
        tn.load_poisson(tmp_path / "t.npz")
    with zipfile.ZipFile(tmp_path / "later.npz", "w") as archive:
        archive.writestr("tallynet.json", '{"kind": "tensor", "version": 99}')
    with pytest.raises(tn.FormatError, match="version 99"):
        tn.read_tensor(tmp_path / "later.npz")
