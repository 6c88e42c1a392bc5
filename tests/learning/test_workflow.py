"""From a raw table to a checked classifier, in Python and on the command line."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from learning.slow import cases_of, random_network
from tallynet.cli import main


@pytest.fixture
def pumps():
    rng = np.random.default_rng(0)
    broken = rng.random(600) < 0.3
    frame = pd.DataFrame({"id": np.arange(600) + 1001, "heat": rng.normal(60 + 15 * broken, 6)})
    frame["noise"] = np.where(rng.random(600) < 0.15 + 0.6 * broken, "loud", "none")
    frame["broken"] = np.where(broken, "yes", "no")
    frame.loc[::9, "heat"] = frame.loc[::7, "noise"] = np.nan
    return frame


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (np.arange(60), "an id or a measurement"),
        ([f"P-{n}" for n in range(60)], "like an id"),
        (pd.Categorical([f"P-{n}" for n in range(60)]), "like an id"),
        (np.linspace(0, 1, 60), "continuous.*discretise"),
        ([f"{n % 40},5" for n in range(60)], "continuous"),
        ([None] * 60, "is empty"),
    ],
)
def test_a_column_that_is_no_variable_is_named(cells, message):
    frame = pd.DataFrame({"a": [0, 1] * 30, "odd": cells})
    with pytest.raises(tn.ModelError, match=f"'odd' .*{message}.*ignore="):
        tn.learn_structure(frame)
    assert tn.learn_structure(frame, ignore="odd").network.variables == ["a"]


def test_a_constant_column_and_two_spellings_are_pointed_out():
    with pytest.warns(UserWarning, match="constant column .* 'site'"):
        found = tn.learn_structure({"a": [0, 1] * 30, "site": ["north", None] * 30}, "bdeu")
    assert (found.arcs, found.network.states("site")) == ([], ["north"])
    with pytest.warns(UserWarning, match="both 'Yes' and 'yes'"):
        tn.learn_structure({"a": ["yes", "Yes", "no"] * 20})


def test_states_are_read_alike_from_a_frame_and_a_file(tmp_path):
    columns = {
        "n": [10, 2, None, 2],
        "pain": ["none", " mild", "NA", "mild"],
        "ok": [True, False] * 2,
    }
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "cases.csv", index=False, sep=";")
    for cases in frame, tmp_path / "cases.csv", frame.to_dict("records"):
        net = tn.learn_structure(cases).network
        assert [*map(net.states, net)] == [["2", "10"], ["mild", "none"], ["False", "True"]]
        assert net.fit(cases).rows == 4


def test_an_id_as_the_index_is_left_out(pumps, tmp_path):
    pumps[["noise", "broken"]].to_csv(tmp_path / "cases.csv")
    assert tn.learn_structure(tmp_path / "cases.csv").network.variables == ["noise", "broken"]
    frame = tn.discretise(pumps.set_index("id"))
    assert frame.index.equals(pumps.set_index("id").index)
    assert tn.learn_structure(frame).network.variables == ["heat", "noise", "broken"]


def test_bins_share_the_rows_evenly_and_take_raw_numbers(pumps):
    frame = tn.discretise(pumps, 4)
    assert frame.drop(columns="heat").equals(pumps.drop(columns="heat"))
    assert frame["heat"].isna().equals(pumps["heat"].isna())
    assert_allclose(frame["heat"].value_counts(normalize=True), 0.25, atol=0.01)
    both = zip(pumps["heat"].dropna(), frame["heat"].dropna(), strict=True)
    assert all(value in interval for value, interval in both)
    net = tn.learn_structure(frame, ignore="id").network
    raw, cut = (net.infer_batch(cases[["heat"]], "broken")["broken"] for cases in (pumps, frame))
    assert_allclose(raw, cut)
    assert net.infer({"heat": 1e6})["broken"][1] > 0.5


@pytest.mark.parametrize(
    ("values", "options", "cuts"),
    [
        (range(100, 0, -1), {"bins": 4}, [25, 50, 75]),
        ([0] * 70 + [*range(1, 31)], {"bins": 4}, [0, 10, 20]),
        ([*range(1, 31)] + [99] * 70, {"bins": 4}, [10, 20, 30]),
        ([0, 1, 2, 3, 100], {"bins": 4, "method": "width"}, [25, 50, 75]),
        ([1e9 + 0.5, 1e9, 1e9 + 1.5, 1e9 + 1], {"bins": 2}, [1e9 + 0.5]),
        ([1, 5, np.inf], {"bins": {"x": [2, 3.5]}}, [2, 3.5]),
    ],
)
def test_the_cut_points(values, options, cuts):
    intervals = tn.discretise({"x": list(values)}, **options)["x"].cat.categories
    assert intervals.right.tolist() == [*cuts, np.inf]


def test_a_single_precision_number_on_a_cut_stays_below_it():
    cut = tn.discretise({"x": np.float32([0.1, 0.2, np.nan])}, {"x": [0.1]})
    assert cut["x"].cat.codes.tolist() == [0, 1, -1]


def test_a_column_named_count_is_taken_as_weights_only_in_a_table_of_counts(pumps):
    frame = pumps[["noise", "broken"]].dropna()
    counted = tn.learn_structure(frame.value_counts().reset_index())
    assert_allclose(counted.score, tn.learn_structure(frame).score)
    with pytest.raises(tn.ModelError, match="name it in weights="):
        tn.learn_structure(frame.assign(count=frame.index % 3))


def test_spaces_around_a_category_make_no_state_of_its_own():
    frame = pd.DataFrame({"a": ["on", "on ", " off"], "b": [0, 0, 1]}).astype("category")
    assert tn.learn_structure(frame).network.states("a") == ["off", "on"]


def test_a_stray_word_among_numbers_is_named(tmp_path):
    (tmp_path / "cases.csv").write_text("x\n" + "1.5\n2\n3\n4\n5\n6\n7\n" + "12 kg\n")
    with pytest.raises(tn.FormatError, match=r"cases\.csv:9: .*'12 kg'"):
        tn.discretise(tmp_path / "cases.csv")
    with pytest.raises(tn.ModelError, match="rising numbers"):
        tn.discretise({"x": [1, 2]}, {"x": [3, 2]})


def test_cross_validation_predicts_each_row_from_the_other_folds(tmp_path):
    net = random_network(5)
    frame = cases_of(net, 300, 0.1)
    checked = tn.cross_validate(net, frame, "x1", folds=3, prior=2)
    assert checked.rows.tolist() == frame.index[frame["x1"].notna()].tolist()
    for fold in range(3):
        rows = checked.rows[checked.folds == fold]
        fitted = net.fit(frame.drop(rows), prior=2).network
        expected = fitted.infer_batch(frame.loc[rows].drop(columns="x1"))["x1"]
        assert_allclose(checked.probabilities[checked.folds == fold], expected, atol=1e-6)
    lines = checked.to_frame()
    assert np.ptp(pd.crosstab(lines["actual"], lines["fold"]).to_numpy(), axis=1).max() <= 1
    assert_allclose(checked.accuracy, (lines["actual"] == lines["predicted"]).mean())
    chances = [line[f"x1={line['actual']}"] for _, line in lines.iterrows()]
    assert_allclose(checked.log_loss, -np.log(chances).mean())
    counted = pd.crosstab(lines["actual"], lines["predicted"]).reindex_like(checked.confusion)
    assert_allclose(checked.confusion, counted.fillna(0))
    bands = checked.calibration().query("state == '0'")
    assert_allclose(bands["observed"] @ bands["rows"], (lines["actual"] == "0").sum())
    assert_allclose(bands["predicted"] @ bands["rows"], lines["x1=0"].sum())
    assert checked.plot(tmp_path / "calibration.png").axes[0].get_legend() is not None


def test_counted_rows_are_checked_as_the_cases_that_they_stand_for(pumps):
    frame = pumps[["noise", "broken"]].dropna()
    net = tn.learn_structure(frame).network
    plain = tn.cross_validate(net, frame, "broken")
    counted = tn.cross_validate(net, frame.value_counts().reset_index(), "broken")
    assert counted.confusion.equals(plain.confusion)
    assert counted.log_loss == pytest.approx(plain.log_loss, abs=0.01)
    assert counted.to_frame()["weight"].sum() == len(frame)


def test_a_folds_own_network_takes_the_columns_by_name(pumps):
    frame = pumps[["noise", "broken"]].dropna()
    net = tn.learn_structure(frame[["broken", "noise"]]).network
    start = tn.Network()
    start.add("broken", tn.Bernoulli(0.5), ["yes", "no"])
    expected = tn.cross_validate(net, frame, "broken").probabilities
    for learn in (True, {"start": start}):
        checked = tn.cross_validate(net, frame, "broken", learn=learn, max_iterations=9)
        assert_allclose(checked.probabilities, expected, atol=0.01)


def test_a_row_of_totals_is_no_case(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("shop,sold\na,1\u00a0000\nb,2\nc,30\nd,5\n", "utf-8")
    net = tn.learn_structure(tn.discretise(path, 2), ignore="shop").network
    assert net.states("sold") == ["(-inf, 5.0]", "(5.0, inf]"]
    path.write_text(path.read_text("utf-8") + "Total,1037\n", "utf-8")
    for call in (tn.discretise, net.fit):
        with pytest.raises(tn.FormatError, match=r"sales\.csv:6: this row totals"):
            call(path)


def test_a_rounded_negative_zero_is_zero():
    learned = tn.learn_structure({"change": ["-0.0", "0.0", "1.0", "-1.0"]})
    assert learned.network.states("change") == ["-1", "0", "1"]


def test_arcs_learned_in_each_fold_do_not_flatter_noise():
    frame = pd.DataFrame(np.random.default_rng(1).integers(2, size=(40, 60))).add_prefix("x")
    net = tn.learn_structure(frame, effort=0).network
    target = max(net, key=lambda name: len(net.parents(name)))
    flattered = tn.cross_validate(net, frame, target)
    honest = tn.cross_validate(net, frame, target, learn={"effort": 0})
    assert flattered.log_loss < honest.baseline["log_loss"] < honest.log_loss


def test_the_commands_learn_fit_and_check(pumps, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pumps.assign(site="north").to_csv("pumps.csv", index=False, sep=";", decimal=",")

    def run(line):
        status = main(line.split())
        return status, "".join(capsys.readouterr())

    assert "'id' is an id" in run("learn pumps.csv --out a.tnet")[1]
    line = "learn pumps.csv --out a.tnet --ignore id --bins 4 --tier broken --tier heat noise"
    status, printed = run(f"{line} --check broken --plot check.png")
    assert status == 0
    assert all(part in printed for part in ("constant column", "2 arcs", "log loss"))
    learned = tn.read("a.tnet")
    assert learned.parents("heat") == learned.parents("noise") == ["broken"]

    pumps.to_csv("more.csv", index=False)
    assert run("fit a.tnet more.csv --out b.tnet --prior 50 --fix noise --check broken")[0] == 0
    expected = learned.fit(pumps, 50, ["noise"]).network
    for name in learned:
        assert_allclose(tn.read("b.tnet").table(name), expected.table(name))
    status, printed = run("fit a.tnet more.csv --out a.tnet")
    assert (status, "would be replaced" in printed) == (1, True)
