"""Market data over HTTP."""

import traceback
from datetime import date

import pytest
from pydantic import ValidationError

from onetake.model.errors import InputError, NothingToSay, PermanentError, TransientError
from tests.standins.server import Reply, answer
from tests.standins.web import BOT_CHECK


def test_ecb_rates(gather, web):
    web.euro_rates = {
        date(2026, 11, 20): {"USD": 1.099, "GBP": 0.83735},
        date(2026, 11, 23): {"USD": 1.0939, "GBP": 0.83673},
    }
    facts = gather("ecb", base_url=web.url, series=["usd"])
    (euro,) = facts.series
    assert (euro.label, euro.direction, euro.move_text, euro.decimals) == (
        "EUR/USD",
        -1,
        "0.46%",
        4,
    )
    assert facts.credit == "European Central Bank"

    (dollar,) = gather("ecb", base_url=web.url, base="USD", series=["EUR"]).series
    assert (dollar.name, dollar.direction, dollar.against) == ("the dollar", 1, "the euro")
    with pytest.raises(InputError, match="Choose from: GBP, USD"):
        gather("ecb", base_url=web.url, series=["UDS"])
    with pytest.raises(NothingToSay, match="already published"):
        gather("ecb", "2026-11-24", used=[facts.key], base_url=web.url)


def test_treasury_yields_across_the_new_year(gather, web):
    def on(day, **history):
        return gather("treasury", day, base_url=web.url, series=["10 yr"], **history)

    web.yields = {date(2026, 12, 30): {"10 Yr": 4.1}, date(2026, 12, 31): {"10 Yr": 4.17}}
    eve = on("2026-12-31")
    with pytest.raises(NothingToSay, match="already published"):
        on("2027-01-01", used=[eve.key])

    web.yields[date(2027, 1, 4)] = {"1.5 Month": 3.9, "10 Yr": 4.05}
    (series,) = on("2027-01-04").series
    assert (series.name, series.direction, series.move_text) == ("the 10-year yield", -1, "12 bp")


def test_treasury_shows_the_benchmarks_by_default(gather, web):
    curve = dict.fromkeys(["1 Mo", "2 Yr", "5 Yr", "7 Yr", "10 Yr", "30 Yr"], 4)
    web.yields = {date(2026, 11, 20): curve, date(2026, 11, 23): curve}
    labels = [each.label for each in gather("treasury", base_url=web.url).series]
    assert labels == ["2-year", "5-year", "10-year", "30-year"]


@pytest.mark.parametrize(
    "reply",
    [
        BOT_CHECK,
        Reply(429),
        Reply(200, ""),
        Reply(200, '{"ra'),
        Reply(200, "D", {"Content-Length": 9}),
    ],
)
@pytest.mark.parametrize(
    ("call", "options"),
    [
        ("rates", {"kind": "ecb"}),
        ("yields", {"kind": "treasury"}),
        ("hacker-news", {"kind": "trending", "feed": "hacker-news"}),
    ],
)
def test_an_outage_of_a_built_in_service_is_retried(gather, web, call, options, reply):
    web.inject(call, answer(reply))
    with pytest.raises(TransientError):
        gather(base_url=web.url, **options)
    assert len(web.requests) == 1


def test_prices_from_an_address(gather, web):
    web.pages["SECRET.csv"] = "Date,Close\n2026-11-20,10\n2026-11-23,11\n"
    facts = gather("prices", url=f"{web.url}/pages/SECRET.csv?key=SECRET")
    assert facts.series[0].move_text == "10.00%"
    assert "secret" not in facts.model_dump_json().lower()


@pytest.mark.parametrize("kind", ["prices", "trending"])
@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (BOT_CHECK, InputError, "a web page in place of data"),
        (Reply(403), PermanentError, "403"),
        (Reply(503), TransientError, "503"),
    ],
)
def test_errors_keep_the_address_secret(gather, web, kind, reply, error, message):
    web.inject("page", answer(reply))
    url = f"{web.url}/pages/data?key=hunter2"
    with pytest.raises(error, match=message) as raised:
        gather(kind, url=url)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("kind", ["prices", "tips", "trending"])
def test_a_source_needs_one_origin(gather, kind):
    with pytest.raises(ValidationError, match="exactly one of"):
        gather(kind)
