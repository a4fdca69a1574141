"""Market data over HTTP."""

import traceback
from datetime import date, timedelta

import pytest
from pydantic import ValidationError

from onetake.config.load import load_config
from onetake.model.errors import InputError, PermanentError, TransientError
from tests.sources.reading import dates, said, values
from tests.standins.server import Reply, answer
from tests.standins.web import BOT_CHECK, KEY


def test_ecb_rates(gather, web):
    web.euro_rates = {
        date(2026, 11, 20): {"USD": 1.099, "GBP": 0.83735},
        date(2026, 11, 23): {"USD": 1.0939, "GBP": 0.83673},
    }
    web.euro_rates[date(1999, 1, 4)] = {"USD": 1.1789}
    table = gather("ecb", base_url=web.url, series=["usd"])
    assert said(table) == "the euro -0.46% against the dollar, to $1.0939"
    assert (table.credit, dates(table)[0]) == ("European Central Bank", "1999-01-04")

    table = gather("ecb", base_url=web.url, base="USD", series=["EUR"])
    assert said(table) == "the dollar +0.47% against the euro, to €0.91416"
    with pytest.raises(InputError, match="Choose from: USD, GBP"):
        gather("ecb", base_url=web.url, series=["UDS"])


def test_treasury_yields_across_the_new_year(gather, web):
    def on(day):
        return gather("treasury", day, base_url=web.url, series=["10 yr"])

    web.yields = {date(2026, 12, 30): {"10 Yr": 4.1}, date(2026, 12, 31): {"10 Yr": 4.17}}
    assert on("2027-01-01").as_of == date(2026, 12, 31)
    web.yields[date(2027, 1, 4)] = {"1.5 Month": 3.9, "10 Yr": 4.05}
    assert said(on("2027-01-04")) == "the 10-year yield -12 bp, to 4.05%"

    web.inject("yields", lambda effect: effect())
    web.inject("yields", answer(Reply(503)), times=10)
    with pytest.raises(TransientError):
        on("2027-01-04")


def test_treasury_history_reaches_back_until_a_year_is_missing(gather, web):
    web.yields = {date(year, 11, 20): {"10 Yr": 3} for year in (2020, 2022, 2023, 2024, 2025)}
    web.yields |= {date(2026, 11, day): {"10 Yr": 4} for day in (16, 17, 18, 19, 20, 23)}
    table = gather("treasury", base_url=web.url, series="10 Yr")
    assert (dates(table)[0], table.notes[-1][:26]) == ("2022-11-20", "Left out: 2021 and earlier")


def test_treasury_shows_the_benchmarks_by_default(gather, web):
    curve = dict.fromkeys(["1 Mo", "2 Yr", "5 Yr", "7 Yr", "10 Yr", "30 Yr"], 4)
    web.yields = {date(2026, 11, 20): curve, date(2026, 11, 23): curve}
    labels = [each.label for each in gather("treasury", base_url=web.url).subjects]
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
        ("coins", {"kind": "coins", "api_key": KEY}),
        ("quote", {"kind": "stocks", "series": ["AAPL"], "api_key": KEY}),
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
    table = gather("prices", url=f"{web.url}/pages/SECRET.csv?key=SECRET")
    assert said(table) == "the price +10.00%, to 11"
    assert "secret" not in repr(table).lower()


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


@pytest.fixture
def market(gather, web):
    friday, monday, tuesday = (date(2026, 11, day) for day in (20, 23, 24))
    web.coins = {
        "bitcoin": ("Bitcoin", "btc", {monday - timedelta(1): 90_000.123, monday: 91_800.456}),
        "shiba-inu": ("Shiba Inu", "shib", {monday - timedelta(1): 2.1532e-5, monday: 2.1203e-5}),
    }
    web.stocks = {
        "AAPL": ("Apple Inc.", "USD", {friday: 200, monday: 201.5, tuesday: 150}),
        "VOD": ("Vodafone Group Plc", "GBp", {friday: 70, monday: 69.3, tuesday: 70}),
    }
    return lambda kind, **options: gather(kind, **{"api_key": KEY, "base_url": web.url, **options})


def test_coins_are_closes_under_their_real_names(market):
    table = market("coins", day="2026-11-24", series=["Bitcoin", "shiba-inu"])
    assert dates(table) == ["2026-11-22", "2026-11-23"]
    assert said(table) == "Bitcoin +2.00%, to $91,800.46"
    assert said(table, 1) == "Shiba Inu -1.53%, to $0.000021203"
    assert (table.credit, table.link) == ("Data provided by CoinGecko", "https://www.coingecko.com")


def test_a_coin_key_goes_with_its_plan(market, web):
    web.coin_plan = "demo"
    with pytest.raises(InputError, match='plan = "paid"'):
        market("coins", series="bitcoin")
    assert market("coins", series="bitcoin", plan="demo").subjects[0].name == "Bitcoin"


def test_stocks_are_closes_under_their_real_names(market):
    table = market("stocks", series=["aapl", "VOD"], names={"vod": "Vodafone"})
    assert said(table) == "Apple +0.75%, to $201.50"
    assert said(table, 1) == "Vodafone -1.00%, to 69.3 pence"
    assert table.credit == "Data provided by Twelve Data"


def test_a_price_in_an_open_market_is_no_close(market, web):
    web.market_is_open = True
    assert values(market("stocks", day="2026-11-24", series="AAPL")) == {"AAPL": [200, 201.5]}


def test_spent_credits_are_tried_again(market, web):
    web.inject("bars", answer(Reply(200, {"code": 429, "status": "error"})))
    with pytest.raises(TransientError, match="credits"):
        market("stocks", series="AAPL")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("coins", {"series": "btc"}, "no coin with the ID 'btc'"),
        ("coins", {"series": "bitcoin", "years": 5}, "covers `years`"),
        ("coins", {"api_key": "hunter2"}, "Check the key"),
        ("coins", {"api_key": None}, "Set COINGECKO_API_KEY"),
        ("stocks", {"series": "APPL"}, "no prices for 'APPL'"),
        ("stocks", {"series": "AAPL", "api_key": "hunter2"}, "refused the key"),
    ],
)
def test_a_keyed_service_names_the_mistake_and_never_the_key(market, web, kind, options, message):
    with pytest.raises(InputError, match=message) as raised:
        market(kind, **options)
    shown = "".join([*traceback.format_exception(raised.value), *(r.url for r in web.requests)])
    assert "hunter2" not in shown
    assert KEY not in shown


def test_a_key_does_not_follow_a_redirect(market, web):
    web.inject("coins", answer(Reply(302, headers={"Location": f"{web.url}/pages/other"})))
    with pytest.raises(InputError, match="302"):
        market("coins")
    assert not web.seen("page")


def test_keys_come_from_their_customary_variables(tmp_path):
    (tmp_path / ".env").write_text("COINGECKO_API_KEY=coin-key\nTWELVE_DATA_API_KEY=stock-key\n")
    (tmp_path / "onetake.toml").write_text(
        'destinations.out = { kind = "folder", path = "out" }\n'
        'pipelines.a = { publish = "out", source = { kind = "coins" } }\n'
        'pipelines.b = { publish = "out", source = { kind = "stocks", series = "KO" } }\n'
    )
    config = load_config(tmp_path / "onetake.toml")
    keys = [config.pipeline(name).source.api_key.get_secret_value() for name in "ab"]
    assert keys == ["coin-key", "stock-key"]
