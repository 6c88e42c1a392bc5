"""Whatever has labels is read by them: counted tables, cross tables, times, and cells."""

import pickle
from collections import Counter
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import tallynet as tn
from tallynet.poisson._parts import unite
from tallynet.tensor._axes import Axes
from tallynet.tensor._convert import tensor_like
from tallynet.tensor._locate import locate

EVENTS = pd.DataFrame({"who": ["bo", "al", "bo", "bo"], "hour": [19, 7, 19, 0]})
COUNTS = {("al", "7"): 1, ("bo", "0"): 1, ("bo", "19"): 2}
CROSS = pd.crosstab(EVENTS.who, EVENTS.hour)


def by_label(tensor):
    return {tuple(row[:-1]): row[-1] for row in tensor.to_frame().to_numpy().tolist()}


@pytest.mark.parametrize(
    "table",
    [
        EVENTS,
        EVENTS.set_index("who"),
        EVENTS.rename_axis("id"),
        EVENTS.value_counts(),
        EVENTS.value_counts().reset_index(),
        EVENTS.value_counts().to_frame("Count"),
        EVENTS.groupby(["who", "hour"]).size(),
        EVENTS.groupby(["who", "hour"]).size().reset_index(),
        EVENTS.groupby(["who", "hour"]).size().reset_index(name="Freq"),
        tn.as_tensor(EVENTS).to_frame(),
        CROSS,
        CROSS.stack(),
    ],
)
def test_counts_are_never_a_mode(table):
    tensor = tn.as_tensor(table)
    assert (tensor.modes, tensor.labels) == (["who", "hour"], [["al", "bo"], ["0", "7", "19"]])
    assert by_label(tensor) == COUNTS


def test_the_count_column_can_be_overruled():
    counted = EVENTS.value_counts().reset_index().assign(day="x")
    assert tn.as_tensor(counted, ["who", "day"]).values.tolist() == [1, 3]
    assert tn.as_tensor(counted, ["who", "count"]).values.sum() == 3
    assert tn.as_tensor(counted, count=False).ndim == 4


def test_later_events_are_counted_by_the_same_column():
    events = EVENTS.assign(sold=[1, 2, 3, 4])
    axes = tn.as_tensor(events, count="sold").axes
    assert [tensor_like(axes, table).values.sum() for table in (events, EVENTS)] == [10, 4]


def test_a_matrix_keeps_its_order():
    turned = CROSS.iloc[::-1, ::-1]
    tensor = tn.as_tensor(turned)
    assert by_label(tensor) == COUNTS
    assert tensor.to_dense().tolist() == turned.to_numpy().tolist()


def test_a_matrix_keeps_its_empty_rows_and_all_its_levels():
    flags = pd.DataFrame([[True, False], [False, False]], ["al", "bo"], ["jam", "tea"])
    tensor = tn.as_tensor(flags)
    assert (tensor.shape, by_label(tensor)) == ((2, 2), {("al", "jam"): 1})
    assert tn.as_tensor(pd.crosstab([EVENTS.who, EVENTS.who], EVENTS.hour)).shape == (2, 2, 3)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CROSS.rename_axis(columns=None), r"frame\.stack\(\)"),
        (CROSS.reset_index(), "looks like a matrix"),
        ((CROSS + 1).reset_index(names="Unnamed: 0").rename_axis(columns=None), "like a matrix"),
        (pd.get_dummies(EVENTS.who, dtype=int), "counts or labels"),
        (pd.crosstab(EVENTS.who, EVENTS.hour, margins=True), "margins=False"),
        (CROSS.replace(0, np.nan), r"fillna\(0\)"),
        (EVENTS.groupby(["who", "hour"], as_index=False).size(), "count="),
        (EVENTS.who.value_counts(), "a level of its index for each mode"),
    ],
)
def test_a_table_with_two_readings_is_refused(table, message):
    with pytest.raises(tn.ModelError, match=message):
        tn.as_tensor(table)


def test_polars_and_arrow_tables():
    polars, arrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    frame, table = polars.DataFrame(EVENTS.to_dict("list")), arrow.table(EVENTS.to_dict("list"))
    for given in (
        frame,
        frame.lazy(),
        frame.cast({"who": polars.Categorical}),
        frame.group_by("who", "hour").len(),
        table,
        table.to_batches()[0],
        table.group_by(["who", "hour"]).aggregate([([], "count_all")]),
    ):
        assert by_label(tn.as_tensor(given)) == COUNTS
    assert tn.as_tensor(polars.DataFrame({"a": [True], "b": [False]})).shape == (1, 2)
    declared = frame.cast({"who": polars.Enum(["cy", "bo", "al"])})
    assert tn.as_tensor(declared).labels[0] == ["cy", "bo", "al"]


@pytest.mark.parametrize(
    ("name", "package", "save"),
    [
        ("e.parquet", "pyarrow", EVENTS.to_parquet),
        ("e.parquet", "pyarrow", EVENTS.value_counts().to_frame().to_parquet),
        ("e.xlsx", "openpyxl", EVENTS.to_excel),
        ("e.jsonl", "json", lambda path: EVENTS.to_json(path, orient="records", lines=True)),
        ("e.csv", "csv", EVENTS.value_counts().to_csv),
    ],
)
def test_files_of_every_kind(tmp_path, name, package, save):
    pytest.importorskip(package)
    save(tmp_path / name)
    assert by_label(tn.read_tensor(tmp_path / name)) == COUNTS


def test_arrays_of_the_package_sparse():
    sparse = pytest.importorskip("sparse")
    array = sparse.COO(
        [[0, 1], [2, 0], [1, 1]], [3, 4], (2, 3, 5), sorted=True, has_duplicates=False
    )
    tensor = tn.as_tensor(array)
    assert (tensor.shape, by_label(tensor)) == ((2, 3, 5), {("0", "2", "1"): 3, ("1", "0", "1"): 4})


def test_labels_that_look_alike_are_one(tmp_path):
    text = "who,what\nBo\u00a0Ray,café\n Bo Ray ,cafe\u0301\n"
    (tmp_path / "e.csv").write_text(text, "utf-8")
    assert by_label(tn.read_tensor(tmp_path / "e.csv")) == {("Bo Ray", "café"): 2}


TIMES = pd.Series(
    pd.Timestamp("2023-12-20")
    + pd.to_timedelta(np.random.default_rng(0).integers(9e6, size=40), "s")
)
LOG = pd.DataFrame({"who": "al", "time": TIMES})


@pytest.mark.parametrize(
    ("unit", "expected", "slices"),
    [
        ("hour", TIMES.dt.strftime("%Y-%m-%d %H:00"), "h"),
        ("day", TIMES.dt.strftime("%Y-%m-%d"), "D"),
        ("week", TIMES.dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d"), "W"),
        ("month", TIMES.dt.strftime("%Y-%m"), "M"),
        ("quarter", TIMES.dt.to_period("Q").dt.strftime("%Y-Q%q"), "Q"),
        ("year", TIMES.dt.strftime("%Y"), "Y"),
        ("hour_of_day", TIMES.dt.hour.astype(str), 24),
        ("weekday", TIMES.dt.day_name().str[:3], 7),
        ("day_of_month", TIMES.dt.day.astype(str), 31),
        ("month_of_year", TIMES.dt.month_name().str[:3], 12),
    ],
)
def test_bins_agree_with_pandas_and_keep_empty_periods(unit, expected, slices):
    tensor = tn.as_tensor(LOG, bins={"time": unit})
    assert tensor.modes == ["who", unit]
    assert by_label(tensor) == Counter(("al", label) for label in expected)
    assert [tensor.labels[1][at] for at in locate(tensor.axes, LOG)[:, 1]] == list(expected)
    if isinstance(slices, str):
        starts = pd.period_range(TIMES.min(), TIMES.max(), freq=slices).start_time
        assert np.array_equal(tensor.axes.times(unit), starts)
    else:
        assert tensor.shape[1] == slices


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%S-05:00",
        "%m/%d/%Y %I:%M %p",
        "%d/%m/%y %H:%M",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%d/%b/%Y:%H:%M:%S -0700",
        "%Y-%m-%d %H:%M:%S,120",
    ],
)
def test_times_in_any_spelling_fall_in_the_same_bins(tmp_path, spelling):
    LOG.to_csv(tmp_path / "log.csv", index=False, date_format=spelling)
    bins = {"time": ["hour_of_day", "week"]}
    expected = by_label(tn.as_tensor(LOG, bins=bins))
    assert by_label(tn.read_tensor(tmp_path / "log.csv", bins=bins)) == expected
    zoned = LOG.assign(time=TIMES.dt.tz_localize("Asia/Tokyo"))
    assert by_label(tn.as_tensor(zoned, bins=bins)) == expected


@pytest.mark.parametrize(
    ("times", "bins", "message"),
    [
        (TIMES, None, "timestamps.*bins="),
        (TIMES.astype(str), None, "timestamps.*--bin"),
        (["1/2/2024", "3/2/2024"], "day", "row 0: .*dayfirst="),
        (["2024-01-05", "soon"], "day", "row 1: .*'soon'"),
        ([1704412800, 1704412801], "day", "must hold times"),
        ([TIMES[0], pd.NaT], "day", "row 1: .*empty"),
        (TIMES, "fortnight", "must be among"),
    ],
)
def test_times_in_doubt_are_refused(times, bins, message):
    with pytest.raises(tn.ModelError, match=message):
        tn.as_tensor(pd.DataFrame({"who": "al", "time": times}), bins=bins and {"time": bins})


def test_a_tensor_remembers_its_bins(tmp_path):
    events = pd.DataFrame({"who": "al", "time": ["1/2/2024", "3/2/2024"]})
    tn.as_tensor(events, bins={"time": "day"}, dayfirst=True).save(tmp_path / "x.npz")
    axes = pickle.loads(pickle.dumps(tn.read_tensor(tmp_path / "x.npz"))).axes
    assert axes.labels[1] == ["2024-02-01", "2024-02-02", "2024-02-03"]
    assert locate(axes, ("al", datetime(2024, 2, 2, 13))).tolist() == [[0, 1]]
    later = pd.DataFrame({"time": ["5/2/2024"], "who": ["bo"], "note": ["x"]})
    assert locate(axes, later, unseen=True).tolist() == [[-1, -1]]
    united, _ = unite([axes, tensor_like(axes, later).axes])
    assert (united.shape, united.labels[1][-1], united.bins) == ((2, 5), "2024-02-05", axes.bins)


def test_an_integer_in_a_cell_is_a_label():
    axes = tn.as_tensor(
        EVENTS.assign(day=pd.Timestamp("2024-01-05"), size=[1.0, 2, 3, 4], x=0)
    ).axes
    for day in ("2024-01-05", date(2024, 1, 5), pd.Timestamp("2024-01-05")):
        assert locate(axes, ("bo", 19, day, 2, 0)).tolist() == [[1, 2, 0, 1, 0]]
    axes = tn.as_tensor(EVENTS).axes
    for cell in (
        ("bo", np.int8(19)),
        ("bo", 19.0),
        {"hour": 19, "who": "bo"},
        EVENTS.iloc[0, ::-1],
    ):
        assert locate(axes, cell).tolist() == [[1, 2]]
    assert locate(axes, [(1, 2)], positions=True).tolist() == [[1, 2]]
    with pytest.raises(tn.ModelError, match=r"no slice labelled 2; .*positions=True"):
        locate(axes, ("bo", 2))
    with pytest.raises(tn.ModelError, match="3 is no index of 'hour'"):
        locate(axes, np.array([[0, 3]]), positions=True)


@pytest.mark.parametrize("kind", ["int64", "uint8", "object"])
def test_the_slices_of_a_tns_file_are_labelled_from_one(tmp_path, kind):
    (tmp_path / "t.tns").write_text("2 3 1\n")
    cell = np.array([[1, 2]], kind)
    assert locate(tn.read_tensor(tmp_path / "t.tns").axes, cell).tolist() == [[0, 1]]
    assert locate(tn.as_tensor(np.ones((2, 3))).axes, cell).tolist() == [[1, 2]]


def test_whole_numbers_saved_as_floats_find_their_slices(tmp_path):
    floats = EVENTS.astype({"hour": float})
    floats.to_csv(tmp_path / "floats.csv", index=False)
    EVENTS.to_csv(tmp_path / "whole.csv", index=False)
    for events, path in ((EVENTS, "floats.csv"), (floats, "whole.csv")):
        model = tn.cp_apr(events, 1, threads=1)
        assert model.score(tmp_path / path).tolist() == model.score(events).tolist()
    assert tn.as_tensor(EVENTS).axes.indices_of("hour", ["07", "7.0", "7"]).tolist() == [-1, 1, 1]


def test_times_and_booleans_find_their_slices_as_other_programs_save_them():
    axes = tn.as_tensor(pd.DataFrame({"day": [date(2024, 1, 2)], "paid": [True]})).axes
    days = ["2024-01-02T00:00:00.000000", "2024-01-02 09:00", "2024-13-02"]
    assert axes.indices_of("day", days).tolist() == [0, -1, -1]
    assert axes.indices_of("paid", ["true", "TRUE", "false"]).tolist() == [0, 0, -1]


def test_a_named_tuple_goes_by_its_fields():
    axes, rows = tn.as_tensor(EVENTS).axes, list(EVENTS[["hour", "who"]].itertuples())
    assert locate(axes, rows).tolist() == locate(axes, EVENTS).tolist()
    assert locate(axes, rows[1]).tolist() == [[0, 1]]


def test_a_sparse_column_is_read_like_any_other():
    tensor = tn.as_tensor(EVENTS.astype({"hour": "Sparse[float]"}))
    assert tensor.labels[1] == ["0.0", "7.0", "19.0"]


@pytest.mark.parametrize("kind", [object, "string", "category"])
def test_spaces_around_a_label_count_in_a_frame_as_little_as_in_a_file(kind, tmp_path):
    padded = EVENTS.assign(who=pd.Series(["bo ", " al", "bo", "\u00a0bo"], dtype=kind))
    padded.to_csv(tmp_path / "events.csv", index=False)
    for source in (padded, padded.value_counts(), tmp_path / "events.csv"):
        assert by_label(tn.as_tensor(source)) == COUNTS
    with pytest.raises(tn.ModelError, match="'who' is empty"):
        tn.as_tensor(padded.assign(who=" "))


def test_a_label_is_found_with_or_without_the_spaces_around_it():
    axes = Axes([2, 2], labels=[["al ", "bo"], ["7", "7 "]])
    assert locate(axes, [("al", "7"), (" bo", "7 ")]).tolist() == [[0, 0], [1, 1]]
    with pytest.raises(tn.ModelError, match="several slices"):
        locate(axes, ("al", " 7"))


@pytest.mark.parametrize(
    "totals",
    ["Total,-,7", "Grand Total,Grand Total,7", "al,All,5\nbo,All,2", "al Total,-,5\nbo Total,-,2"],
)
def test_rows_of_totals_are_not_counted_again(totals, tmp_path):
    path, rows = tmp_path / "sales.csv", "who,what,count\nal,tea,1\nal,jam,4\nbo,tea,2\n"
    path.write_text(rows + totals)
    with pytest.raises(tn.FormatError, match="its own totals"):
        tn.read_tensor(path)
    path.write_text(rows + "Total,all,3")  # A firm and a word, whose count is no sum.
    assert tn.read_tensor(path).values.sum() == 10
