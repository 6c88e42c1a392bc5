"""Times are read in one way only, and later events as those of the fit were."""

from collections import Counter
from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pytest

import tallynet as tn


def binned(times, unit, **options):
    return tn.as_tensor(
        pd.DataFrame({"user": "ann", "time": times}), bins={"time": unit}, **options
    )


def test_later_events_are_moved_to_the_zone_of_the_fit(tmp_path):
    times = pd.date_range("2024-03-04 09:00", periods=14, freq="D", tz="America/New_York")
    tn.cp_apr(binned(times, ["hour_of_day", "week"]), 1).save(tmp_path / "model.npz")
    model, utc = tn.load_poisson(tmp_path / "model.npz"), times.tz_convert("UTC")
    for spelling in (times, times.tz_localize(None), utc, utc.strftime("%Y-%m-%dT%H:%MZ")):
        table = pd.DataFrame({"time": spelling, "user": "ann"})
        for events in (table, table.to_dict("records"), list(table.itertuples())):
            assert model.score(events, smoothing=1e-9) == pytest.approx([np.log(0.5)] * 14)
            assert model.anomalies(events).loc[0, "deviance"] < 1e-6
    assert model.predict(("ann", utc[0], utc[0])) == pytest.approx([7])


@pytest.mark.parametrize("text", ["20240105T091240+0100", "2024-01-05T09+01:00"])
def test_every_iso_spelling_keeps_its_local_clock(text):
    assert binned([text], "hour").labels[1] == ["2024-01-05 09:00"]


def test_a_short_year_that_may_come_first_is_not_guessed():
    with pytest.raises(tn.ModelError, match="write the dates as in"):
        binned(["24-01-05", "24-01-06"], "year")
    assert binned(["24-01-05", "24-01-06"], "year", dayfirst=True).labels[1] == ["2005", "2006"]
    assert binned(["24-01-05", "25-01-05"], "year").labels[1] == ["2005"]


@pytest.mark.parametrize("times", [["09:12", "13:00"], ["2024-01-05", "now"]])
@pytest.mark.parametrize("unit", ["weekday", "day"])
def test_a_time_without_a_date_has_no_day(times, unit):
    with pytest.raises(tn.ModelError, match="'time'"):
        binned(times, unit)


@pytest.mark.parametrize(
    ("days", "hours"),
    [("2024-01-02", 24), (date(2024, 1, 2), 24), (slice("2024-01-02", "2024-01-03"), 48)],
)
def test_a_missing_date_covers_its_whole_day(days, hours):
    times = pd.date_range("2024-01-01", periods=96, freq="h").delete(slice(24, 24 + hours))
    model = tn.cp_apr(binned(times, "hour"), 1, missing={"hour": days})
    assert model.weights.sum() == pytest.approx(96, rel=0.01)


def test_a_count_column_that_the_fit_ignored_stays_ignored():
    table = pd.DataFrame({"user": ["ann", "bob"], "item": "tea", "count": [5, 7]})
    model = tn.cp_apr(tn.as_tensor(table, ["user", "item"], count=False), 1, missing={})
    assert model.transform(table, "user")[0].tolist() == pytest.approx([1, 1])


NINE = pd.date_range("2024-01-08 09:00", periods=3, freq="D", tz="+01:00")
SPELLINGS = ["%Y-%m-%dT%H:%M%z", "%d/%b/%Y:%H:%M:%S %z", "%a, %d %b %Y %H:%M:%S %z", None]


def spelled(times, spelling):
    return times if spelling is None else times.strftime(spelling)


def hours(tensor):
    return tensor.to_frame()["hour_of_day"].tolist()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_later_times_on_another_clock_are_moved_or_refused(spelling, tmp_path):
    local, utc = spelled(NINE, spelling), spelled(NINE.tz_convert("UTC"), spelling)

    def scores(fitted, later, **options):
        tn.cp_apr(binned(fitted, "hour_of_day", **options), 1).save(tmp_path / "model.npz")
        events = pd.DataFrame({"user": "ann", "time": later})
        return tn.load_poisson(tmp_path / "model.npz").score(events, smoothing=1e-9)

    assert scores(utc, local) == pytest.approx([0] * 3, abs=1e-6)
    assert scores(local, utc, timezone="Europe/Oslo") == pytest.approx([0] * 3, abs=1e-6)
    summer = spelled(pd.DatetimeIndex(["2024-07-01 09:00+02:00"]), spelling)
    assert scores(local, summer) == pytest.approx([0], abs=1e-6)
    with pytest.raises(tn.ModelError, match=r"UTC\+00:00 and at UTC\+01:00.*timezone="):
        scores(local, utc)


def test_a_log_from_several_zones_needs_its_clock_named(tmp_path):
    texts = ["2024-01-05T09:00+09:00", "2024-01-04T19:00-05:00"]
    assert hours(binned(texts, "hour_of_day", timezone="UTC")) == ["0"]
    assert hours(binned(texts, "hour_of_day", timezone="local")) == ["9", "19"]
    paths = [tmp_path / "tokyo.csv", tmp_path / "boston.csv"]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(f"user,time\nann,{text}\n")
    parts = partial(tn.Parts, paths, bins={"time": "hour_of_day"})
    assert hours(parts(timezone="Asia/Tokyo").to_tensor()) == ["9"]
    for load in (parts().to_tensor, partial(binned, texts, "hour_of_day")):
        with pytest.raises(tn.ModelError, match="timezone="):
            load()
    with pytest.raises(tn.ModelError, match="'Mars'"):
        binned(texts, "day", timezone="Mars")


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S.%f",
        "%Y%m%dT%H%M%S%z",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y %H:%M",
        *SPELLINGS[:3],
    ],
)
def test_times_in_a_file_are_binned_as_pandas_would(spelling, tmp_path):
    seconds = np.random.default_rng(0).integers(1.70e9, 1.73e9, 300)
    times = pd.to_datetime(seconds, unit="s", utc=True).tz_convert("America/Chicago")
    pd.DataFrame({"user": "ann", "time": times.strftime(spelling)}).to_csv(tmp_path / "log.csv")
    found = tn.read_tensor(tmp_path / "log.csv", bins={"time": "hour"}).to_frame()
    assert dict(zip(found["hour"], found["count"], strict=True)) == Counter(
        times.strftime("%Y-%m-%d %H:00")
    )


def test_every_call_takes_a_number_for_the_same_label():
    table = pd.DataFrame({"zip": ["00501", "02134"], "item": ["tea", "jam"]})
    model, as_numbers = tn.cp_apr(table, 1), table.assign(zip=[501, 2134])
    assert model.score(as_numbers) == pytest.approx(model.score(table))
    assert model.anomalies(as_numbers).equals(model.anomalies(table))
    assert tn.boolean_cp(table, 2).count_errors(as_numbers) == (0, 0)


def test_a_long_id_is_not_taken_for_its_neighbour():
    model = tn.cp_apr(pd.DataFrame({"id": [2**60 + 1], "item": "tea"}), 1)
    with pytest.raises(tn.ModelError, match="no slice"):
        model.predict((2**60, "tea"))


def test_the_days_still_to_come_can_be_left_out_of_a_new_week():
    days = pd.date_range("2024-01-01", periods=16)
    model = tn.cp_apr(binned(days[:14], ["weekday", "week"]), 1)
    so_far = pd.DataFrame({"user": "ann", "time": days[14:]})
    found = model.anomalies(so_far, missing={"weekday": slice("Wed", "Sun")})
    assert found["deviance"].max() < 1e-6 < model.anomalies(so_far)["deviance"].max()
