"""The services that sources read, and any page of the user's own."""

from datetime import UTC, date, datetime, time, timedelta

from tests.standins.server import Reply, StandIn, require, route

TREASURY = "/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv"
KEY = "fake-market-key"
BOT_CHECK = Reply(200, "<!DOCTYPE html>\n<html><body>Checking your browser</body></html>")


class WebStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.euro_rates = {}
        """{date: {currency: units for one euro}}"""
        self.yields = {}
        """{date: {maturity: percent}}"""
        self.coins = {}
        """{ID: (name, symbol, {date: close in dollars})}"""
        self.coin_plan = "pro"
        self.stocks = {}
        """{symbol: (name, currency, {date: close})}"""
        self.market_is_open = False
        self.trends = {}
        """{country: feed}"""
        self.hacker_news = ""
        self.pages = {}
        """{name: content}, served at /pages/<name>."""

    @route("GET", r"/v1/(\d{4}-\d\d-\d\d)\.\.(\d{4}-\d\d-\d\d)", "rates")
    def rates(self, request, start, end):
        require(request.query.keys() <= {"base", "symbols"}, "unknown parameter")
        require(start <= end, "the range is backwards")
        base, rates = request.query.get("base", "EUR"), {}
        for day, row in sorted(self.euro_rates.items()):
            row = {"EUR": 1, **row}
            if base not in row:
                return Reply(404, {"message": "not found"})
            if start <= day.isoformat() <= end:
                rates[day.isoformat()] = {
                    code: float(f"{rate / row[base]:.5g}")
                    for code, rate in sorted(row.items())
                    if code != base
                }
        body = {"amount": 1.0, "base": base, "start_date": start, "end_date": end, "rates": rates}
        return Reply(200, body)

    @route("GET", TREASURY + r"/(\d{4})/all", "yields")
    def yield_curve(self, request, year):
        expected = {"type": "daily_treasury_yield_curve", "field_tdr_date_value": year}
        require(request.query == expected | {"_format": "csv"}, "wrong query")
        rows = {day: row for day, row in self.yields.items() if day.year == int(year)}
        terms = list(dict.fromkeys(term for row in rows.values() for term in row))
        lines = [",".join(["Date", *(f'"{term}"' for term in terms)])]
        for day in sorted(rows, reverse=True):
            cells = (f"{rows[day][term]:.2f}" if term in rows[day] else "" for term in terms)
            lines.append(",".join([date.strftime(day, "%m/%d/%Y"), *cells]))
        return Reply(200, "\n".join(lines) if rows else "", {"Content-Type": "text/csv"})

    def _coin_refusal(self, request, *parameters):
        require(request.query.keys() == {"vs_currency", *parameters}, "wrong query")
        if request.headers.get(f"x-cg-{self.coin_plan}-api-key") != KEY:
            return Reply(401, {"status": {"error_code": 10002, "error_message": "API Key Missing"}})
        if request.query["vs_currency"] != "usd":
            return Reply(400, {"error": "invalid vs_currency"})

    @route("GET", "/api/v3/coins/markets", "coins")
    def coin_markets(self, request):
        found = [
            {"id": key, "symbol": symbol, "name": name, "current_price": closes[max(closes)]}
            for key, (name, symbol, closes) in self.coins.items()
            if key in request.query.get("ids", "").split(",")
        ]
        return self._coin_refusal(request, "ids") or Reply(200, found)

    @route("GET", r"/api/v3/coins/([^/]+)/market_chart", "coin-chart")
    def coin_chart(self, request, coin):
        if refusal := self._coin_refusal(request, "days", "interval"):
            return refusal
        require(request.query["interval"] == "daily", "wrong interval")
        if int(request.query["days"]) > (365 if self.coin_plan == "demo" else 730):
            return Reply(401, {"error": {"status": {"error_code": 10012}}})
        prices = [
            [int(datetime.combine(day + timedelta(1), time(), UTC).timestamp() * 1000), close]
            for day, close in sorted(self.coins[coin][2].items())
        ]
        live = [prices[-1][0] + 34_567_000, prices[-1][1] * 1.5]
        return Reply(200, {"prices": [*prices, live], "market_caps": [], "total_volumes": []})

    def _stock_refusal(self, request, *parameters):
        """Errors come with status 200."""
        require(request.query.keys() == {"symbol", *parameters}, "wrong query")
        if (given := request.headers.get("Authorization")) != f"apikey {KEY}":
            return Reply(200, {"code": 401, "message": f"{given} is wrong", "status": "error"})
        if request.query["symbol"] not in self.stocks:
            return Reply(200, {"code": 404, "message": "symbol not found", "status": "error"})

    @route("GET", "/quote", "quote")
    def stock_quote(self, request):
        if refusal := self._stock_refusal(request):
            return refusal
        name, currency, closes = self.stocks[request.query["symbol"]]
        last = {"datetime": str(max(closes)), "is_market_open": self.market_is_open}
        return Reply(200, {"name": name, "currency": currency, **last})

    @route("GET", "/time_series", "bars")
    def stock_bars(self, request):
        if refusal := self._stock_refusal(request, "interval", "adjust", "outputsize", "end_date"):
            return refusal
        query = request.query
        require((query["interval"], query["adjust"]) == ("1day", "splits"), "wrong kind of bars")
        require(int(query["outputsize"]) <= 5000, "too many bars")
        values = [
            {"datetime": str(day), "close": f"{close:.5f}"}
            for day, close in sorted(self.stocks[query["symbol"]][2].items(), reverse=True)
            if str(day) < query["end_date"]
        ]
        return Reply(200, {"meta": {"symbol": query["symbol"]}, "values": values, "status": "ok"})

    @route("GET", "/trending/rss", "trends")
    def trending(self, request):
        require(request.query.keys() == {"geo"}, "geo is the one parameter")
        return _page(self.trends.get(request.query["geo"]))

    @route("GET", "/rss", "hacker-news")
    def front_page(self, request):
        return _page(self.hacker_news)

    @route("GET", "/pages/(.+)", "page")
    def page(self, request, name):
        return _page(self.pages.get(name))


def _page(content):
    return Reply(404) if content is None else Reply(200, content)
