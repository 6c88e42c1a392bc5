import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import tallynet as tn
from tallynet.cli import main

WET = ["dry", "wet"]


def weather(stay=0.8, link=0.85):
    day = tn.Network()
    day.add("rain before", tn.Table([0.6, 0.4]), WET)
    day.add("rain", tn.Table([[stay, 1 - stay], [0.3, 0.7]], ["rain before"]), WET, on="wet")
    day.add("umbrella", tn.NoisyOr({"rain": link}, 0.1))
    day.add("puddle", tn.Table([[0.95, 0.05], [0.2, 0.8]], ["rain"]))
    return tn.Dynamic(day, {"rain before": "rain"})


SEEN = pd.DataFrame(
    {"umbrella": [1, 1, None, 0, 1], "note": list("abcde")}, pd.date_range("2024-01-01", periods=5)
)
EVIDENCE = {
    f"umbrella[{t}]": state for t, state in enumerate([1, 1, None, 0, 1]) if state is not None
}


def test_every_answer_is_that_of_the_unrolled_network():
    chain = weather()
    unrolled = chain.unroll(7).infer(EVIDENCE)
    smoothed, ahead = chain.smooth(SEEN), chain.forecast(SEEN, 2, "rain")
    assert smoothed.variables == ["rain", "umbrella", "puddle"]
    assert_allclose(
        [*smoothed["rain"], *ahead["rain"]], [unrolled[f"rain[{t}]"] for t in range(7)], 1e-12
    )
    assert smoothed.log_evidence.sum() == pytest.approx(unrolled.log_evidence)
    assert smoothed.to_frame()["note"].equals(SEEN["note"])
    assert_allclose(chain.filter(SEEN)["rain"][-1], smoothed["rain"][-1], 1e-12)
    best = chain.unroll(5).mpe(EVIDENCE).assignment
    assert chain.likeliest_path(SEEN)["rain"].tolist() == [best[f"rain[{t}]"] for t in range(5)]
    assert chain.sample(SEEN, seed=3)["umbrella"].iloc[[0, 1, 3]].tolist() == ["1", "1", "0"]


def test_a_tracker_matches_the_filter_and_survives_a_fault():
    chain = pickle.loads(pickle.dumps(weather()))
    steps = [{"umbrella": 1}, *[{}] * 20, {"puddle": 0}]
    tracker, filtered = chain.track(), chain.filter(steps)
    for step, expected in zip(steps, filtered["rain"], strict=True):
        with pytest.raises(tn.ImpossibleEvidence):
            tracker.update({"rain": tn.Likelihood([0, 0])})
        tracker.copy().update({"umbrella": 0})
        assert_allclose(tracker.update(step)["rain"], expected, 1e-12)


def test_fitting_recovers_the_numbers_from_several_sequences():
    logs = [weather().sample(1500, seed=seed).drop(columns="rain") for seed in range(4)]
    fit = weather(0.5, 0.5).fit(logs, fixed=["puddle"])
    assert fit.network.table("rain")[0, 0] == pytest.approx(0.8, abs=0.04)
    assert fit.network.node("umbrella").links["rain"] == pytest.approx(0.85, abs=0.04)
    assert (np.diff(fit.history) >= 0).all()
    fitted = tn.Dynamic(fit.network)
    assert fit.log_likelihood == pytest.approx(
        sum(fitted.filter(log).log_evidence.sum() for log in logs)
    )


def test_faults_are_named():
    day = weather().network
    for previous, cause in [
        ({"rain": "rain"}, "no parents"),
        ({"rain before": "umbrella"}, "same states"),
        ({"rain before": "snow"}, "snow"),
    ]:
        with pytest.raises(tn.Error, match=cause):
            tn.Dynamic(day, previous)
    day.replace("rain", tn.Table(np.eye(2), ["rain before"]))
    with pytest.raises(tn.ImpossibleEvidence, match="step 2 is impossible"):
        tn.Dynamic(day).filter({"rain": ["wet", None, "dry"]})


def test_genies_latch_holds_its_state(data):
    (path,) = (data / "networks/formats").rglob("*RS_Latch*")
    chain = tn.Dynamic(tn.read(path))
    filtered, unrolled = chain.filter([{}] * 4), chain.unroll(4).infer()
    for name in filtered:
        assert_allclose(filtered[name][3], unrolled[f"{name}[3]"], atol=1e-12)


def test_the_command(tmp_path, capsys):
    model, steps, out = tmp_path / "day.tnet", tmp_path / "seen.csv", tmp_path / "out.csv"
    weather().network.write(model)
    SEEN.to_csv(steps, index=False)
    start = ["track", str(model), str(steps)]
    assert main([*start, "--smooth", "--out", str(out), "--plot", str(tmp_path / "p.png")]) == 0
    assert_allclose(pd.read_csv(out)["rain=wet"], weather().smooth(SEEN)["rain"][:, 1])
    for job, last in [
        (["--path"], "wet"),
        (["--forecast", "3"], "3"),
        (["--fit", str(tmp_path / "f.tnet")], "wrote"),
    ]:
        assert main([*start, *job]) == 0
        assert capsys.readouterr().out.splitlines()[-1].split()[0] == last
    assert main([*start, "--out", str(steps)]) == 1


def test_steps_out_of_time_order_are_refused():
    net = tn.Network()
    net.add("before", tn.Bernoulli(0.5))
    net.add("now", tn.NoisyOr({"before": 0.8}, leak=0.1))
    chain = tn.Dynamic(net, {"before": "now"})
    steps = pd.DataFrame({"now": [0, 1, 1]}, pd.date_range("2024-01-01", periods=3))
    assert chain.filter(steps).to_frame().index.equals(steps.index)
    with pytest.raises(tn.ModelError, match="sort_index"):
        chain.filter(steps[::-1])


def test_a_blank_line_never_shifts_the_steps(tmp_path):
    chain, path = weather(), tmp_path / "steps.csv"
    for text, line in [("umbrella\n1\n\n0\n", 3), ("umbrella\n\n1\n", 2)]:
        path.write_text(text)
        with pytest.raises(tn.Error, match=f"steps.csv:{line}: is this blank line a step"):
            chain.filter(path)
    for text in ["umbrella\n1\nNA\n0\n\n", '\n\numbrella\n1\n""\n0\n']:
        path.write_text(text)
        assert_allclose(
            chain.filter(path)["rain"], chain.filter({"umbrella": [1, None, 0]})["rain"]
        )


def test_times_must_rise_wherever_they_stand(tmp_path):
    chain, log = weather(), SEEN.reset_index(names="day")
    log[::-1].to_csv(tmp_path / "log.csv", index=False)
    two_units = pd.concat([SEEN, SEEN], keys=["north", "south"])
    for steps in (log[::-1], tmp_path / "log.csv", two_units):
        with pytest.raises(tn.ModelError, match="times do not rise"):
            chain.filter(steps)
    with_other_dates = log.assign(serviced=SEEN.index[::-1])
    assert_allclose(chain.filter(with_other_dates)["rain"], chain.filter(SEEN)["rain"])


def test_a_root_may_repeat_what_the_step_before_saw():
    steps = {"rain before": ["dry", "wet"], "rain": ["wet", "dry"]}
    assert weather().likeliest_path(steps)["rain"].tolist() == ["wet", "dry"]
    assert weather().sample(steps)["rain"].tolist() == ["wet", "dry"]


@pytest.mark.parametrize(
    "times",
    [
        {"when": ["30/12/2023", "31/12/2023", "01/01/2024"]},
        {"when": ["Jan 2024", "Feb 2024", "Apr 2024"]},
        {"when": ["2024-10-27T02:30+02:00", "2024-10-27T02:10+01:00", "2024-10-27T03:00+01:00"]},
        {"Day": [9, 10, 11]},
        {"date": ["1.3.2024", "1.3.2024", "2.3.2024"], "hour": [22, 23, 0]},
        {"year": [2024] * 3, "month": [1, 2, 3]},
    ],
)
def test_times_of_any_spelling_must_rise_and_not_repeat(times, tmp_path):
    chain, path = weather(), tmp_path / "log.csv"
    log = pd.DataFrame({"umbrella": [1, 0, 1], "id": [3000, 2000, 2000], **times})
    for order, fault in [([0, 1, 2], None), ([2, 1, 0], "do not rise"), ([0, 0, 2], "repeat")]:
        log.iloc[order].to_csv(path, index=False)
        for steps in (log.iloc[order], path):
            if fault is None:
                assert len(chain.filter(steps)["rain"]) == 3
            else:
                with pytest.raises(tn.ModelError, match=f"times {fault}"):
                    chain.filter(steps)
    assert len(chain.filter(log[::-1].assign(step=range(3)))["rain"]) == 3


@pytest.mark.parametrize(("rows", "place"), [("(UTC),\n{}", 1), ("{}Total,\n", 4)])
def test_a_row_of_units_or_totals_is_no_step(rows, place, tmp_path):
    days = "2024-01-01,1\n2024-01-02,\n2024-01-03,0\n"
    (tmp_path / "log.csv").write_text("day,umbrella\n" + rows.format(days))
    with pytest.raises(tn.ModelError, match=f"row {place} of the steps has no finding"):
        weather().filter(tmp_path / "log.csv")


def test_a_tracker_that_threads_share_refuses_an_overlap_and_loses_no_step():
    chain = weather(stay=0.999)
    tracker = chain.track()
    with ThreadPoolExecutor(4) as pool:
        faults = [task.exception() for task in [pool.submit(tracker.update) for _ in range(20)]]
    assert all("another update" in str(fault) for fault in faults if fault)
    alone = chain.track()
    for _ in range(faults.count(None)):
        alone.update()
    assert_allclose(tracker.update()["rain"], alone.update()["rain"], 1e-12)
