from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim
from hypothesis import given
from hypothesis import strategies as st

from onetake.config.load import load_config
from onetake.model.cron import firings
from onetake.model.errors import InputError
from tests.rig import Rig


def load(folder, cron):
    rig = Rig(folder)
    rig.add_pipeline(schedule=cron)
    return load_config(rig.config_file).pipeline("rates").schedule


@pytest.mark.parametrize(
    ("cron", "reason"),
    [
        ("0 8,20 * * *", "fires 2 times a day"),
        ("*/15 9 * * *", "fires 4 times a day"),
        ("* 9 * * *", "fires 60 times a day"),
        ("@hourly", "fires 24 times a day"),
        ("0 30 17 * * *", "five fields"),
        ("CRON_TZ=Asia/Tokyo 0 8 * * *", "five fields"),
        ("@every 24h", "five fields"),
        ("17:30", "five fields"),
        ("", "five fields"),
        ("0 24 * * *", "bad hour"),
        ("0 8 30 2 *", "bad day-of-month"),
        ("0 8 * * FRI-MON", "bad day-of-week"),
        ("0 8 L * *", "no L or #"),
        ("0 8 * * MON#2", "no L or #"),
    ],
)
def test_a_line_is_refused_with_its_reason(tmp_path, cron, reason):
    with pytest.raises(InputError, match=f"(?s)pipelines.rates.schedule.*{reason}"):
        load(tmp_path, cron)


def test_spacing_and_letter_case_do_not_matter(tmp_path):
    typed = load(tmp_path, " 30\t17  * * mon-fri ")
    week = ZoneInfo("UTC"), datetime(2026, 11, 22, tzinfo=UTC), datetime(2026, 11, 29, tzinfo=UTC)
    assert [each.day for each in firings(typed, *week)] == [23, 24, 25, 26, 27]


@pytest.mark.parametrize(
    ("zone", "cron", "expected"),
    [
        ("America/New_York", "30 2 * * *", "2026-03-08T03:00:00-04:00"),
        ("America/New_York", "30 1 * * *", "2026-11-01T01:30:00-04:00"),
        ("Europe/Berlin", "30 2 * * *", "2026-10-25T02:30:00+01:00"),
        ("America/Santiago", "@daily", "2026-09-06T01:00:00-03:00"),
        ("America/Nuuk", "30 23 * * *", "2026-03-28T22:59:00-02:00"),
    ],
)
def test_a_clock_change_leaves_one_firing_on_its_day(zone, cron, expected):
    day = date.fromisoformat(expected[:10])
    year = datetime(2026, 1, 1, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC)
    found = firings(cron, ZoneInfo(zone), *year)
    assert [each.isoformat() for each in found if each.date() == day] == [expected]
    assert len({each.date() for each in found}) == len(found) == 365


@given(
    fields=st.tuples(
        st.integers(0, 59),
        st.integers(0, 23),
        st.sampled_from(["*", "1", "1,15", "*/10", "25-31"]),
        st.sampled_from(["*", "JAN-MAR", "*/2"]),
        st.sampled_from(["*", "7", "MON-FRI", "*/2", "5-7"]),
    ),
    start=st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1)),  # noqa: DTZ001
)
def test_firings_are_those_of_cron(fields, start):
    cron = " ".join(map(str, fields))
    start = start.replace(microsecond=1, tzinfo=UTC)
    end = start + timedelta(days=100)
    found = firings(cron, ZoneInfo("UTC"), start, end)
    reference = CronSim(cron, start)
    assert found == [next(reference) for _ in found]
    assert next(reference) >= end
