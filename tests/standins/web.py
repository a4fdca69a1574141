"""The keyless services that sources read, and any page of the user's own."""

from datetime import date

from tests.standins.server import Reply, StandIn, require, route

TREASURY = "/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv"
BOT_CHECK = Reply(200, "<!DOCTYPE html>\n<html><body>Checking your browser</body></html>")


class WebStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.euro_rates = {}
        """{date: {currency: units for one euro}}"""
        self.yields = {}
        """{date: {maturity: percent}}"""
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
