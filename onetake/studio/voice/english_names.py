"""What English calls each sign, unit and code. Pairs are singular and plural.

Letters to be spelled out are joined by full stops, but a final one would be read as a pause.
"""

Names = tuple[str, ...]


def _regular(name: str) -> Names:
    return name, name + "s"


MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)

CURRENCIES: dict[str, Names] = {
    "USD": _regular("U.S dollar"),
    "EUR": _regular("euro"),
    "GBP": _regular("pound"),
    "JPY": ("yen", "yen"),
    "CHF": _regular("Swiss franc"),
    "CNY": ("yuan", "yuan"),
    "CAD": _regular("Canadian dollar"),
    "AUD": _regular("Australian dollar"),
    "NZD": _regular("New Zealand dollar"),
    "HKD": _regular("Hong Kong dollar"),
    "SGD": _regular("Singapore dollar"),
    "INR": _regular("rupee"),
    "KRW": ("Korean won", "Korean won"),
    "MXN": _regular("Mexican peso"),
    "BRL": ("Brazilian real", "Brazilian reais"),
    "ZAR": ("rand", "rand"),
    "SEK": ("Swedish krona", "Swedish kronor"),
    "NOK": ("Norwegian krone", "Norwegian kroner"),
    "DKK": ("Danish krone", "Danish kroner"),
    "PLN": _regular("zloty"),
    "TRY": ("Turkish lira", "Turkish lira"),
    "BTC": ("bitcoin", "bitcoin"),
    "ETH": ("ether", "ether"),
}
ALSO_WORDS = frozenset({"TRY", "CAD", "ETH"})
"""Read as currencies only in a pair or beside a number."""

CURRENCY_SIGNS: dict[str, Names] = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "¥": CURRENCIES["JPY"],
    "₹": CURRENCIES["INR"],
    "₩": CURRENCIES["KRW"],
    "₿": CURRENCIES["BTC"],
    "US$": CURRENCIES["USD"],
    "C$": CURRENCIES["CAD"],
    "A$": CURRENCIES["AUD"],
    "HK$": CURRENCIES["HKD"],
    "R$": CURRENCIES["BRL"],
}

SCALES = {
    **dict.fromkeys(("k", "K"), "thousand"),
    **dict.fromkeys(("m", "M", "mn", "MM"), "million"),
    **dict.fromkeys(("b", "B", "bn"), "billion"),
    **dict.fromkeys(("T", "tn"), "trillion"),
}

UNITS: dict[str, Names] = {
    "%": ("percent", "percent"),
    **dict.fromkeys(("bp", "bps"), _regular("basis point")),
    "pp": _regular("percentage point"),
    **dict.fromkeys(("pt", "pts"), _regular("point")),
    **dict.fromkeys(("x", "×"), ("times", "times")),
    **dict.fromkeys(("Y", "Yr"), ("year", "year")),
    "Mo": ("month", "month"),
    **dict.fromkeys(("yr", "yrs"), _regular("year")),
    **dict.fromkeys(("h", "hr", "hrs"), _regular("hour")),
    **dict.fromkeys(("min", "mins"), _regular("minute")),
    "ms": _regular("millisecond"),
    "¢": _regular("cent"),
    "°": _regular("degree"),
    "°C": ("degree Celsius", "degrees Celsius"),
    "°F": ("degree Fahrenheit", "degrees Fahrenheit"),
    "km": _regular("kilometer"),
    "cm": _regular("centimeter"),
    "mm": _regular("millimeter"),
    "ft": ("foot", "feet"),
    "km/h": ("kilometer an hour", "kilometers an hour"),
    "mph": ("mile an hour", "miles an hour"),
    "kg": _regular("kilogram"),
    "g": _regular("gram"),
    "mg": _regular("milligram"),
    "ml": _regular("milliliter"),
    "oz": _regular("ounce"),
    **dict.fromkeys(("lb", "lbs"), _regular("pound")),
    **{
        f"{letter}{symbol}": _regular(f"{prefix}{name}")
        for letter, prefix in {"k": "kilo", "M": "mega", "G": "giga", "T": "tera"}.items()
        for symbol, name in {"W": "watt", "Wh": "watt hour", "t": "ton"}.items()
        if letter + symbol not in ("kt", "Tt")
    },
    "ppm": ("part per million", "parts per million"),
    "km²": _regular("square kilometer"),
    "m²": _regular("square meter"),
    "m/s": ("meter a second", "meters a second"),
    "MB": _regular("megabyte"),
    "GB": _regular("gigabyte"),
    "TB": _regular("terabyte"),
    "GHz": ("gigahertz", "gigahertz"),
}

FRACTIONS = {
    **dict.fromkeys(("1/2", "½"), "one half"),
    **dict.fromkeys(("1/4", "¼"), "one quarter"),
    **dict.fromkeys(("3/4", "¾"), "three quarters"),
    "1/3": "one third",
    "2/3": "two thirds",
    "1/5": "one fifth",
    "1/8": "one eighth",
    "1/10": "one tenth",
}

ABBREVIATIONS = {
    "Mr.": "Mister",
    "Mrs.": "Missus",
    "Ms.": "Miz",
    "Dr.": "Doctor",
    "Prof.": "Professor",
    "Inc.": "Inc",
    "Corp.": "Corp",
    "Ltd.": "Limited",
    "vs.": "versus",
    "vs": "versus",
    "e.g.": "for example",
    "i.e.": "that is",
    "etc.": "et cetera",
    "approx.": "approximately",
    "YoY": "year on year",
    "MoM": "month on month",
    "QoQ": "quarter on quarter",
    "YTD": "year to date",
    "P/E": "P.E",
    "and/or": "and or",
    "24/7": "twenty four seven",
    "401(k)": "four oh one K",
    "401k": "four oh one K",
    "401K": "four oh one K",
    "4K": "four K",
    "8K": "eight K",
    "FTSE": "footsie",
}

INITIALISMS = (
    *("AI", "API", "APR", "APY", "CEO", "ECB", "EPS", "ETF", "EU", "EV", "FOMC", "HSA", "IMF"),
    *("IPO", "IRA", "IRS", "ROI", "SEC", "UK", "UN", "USA"),
)

SYMBOLS = {
    "&": "and",
    "%": "percent",
    "+": "plus",
    "±": "plus or minus",
    "×": "times",
    "=": "equals",
    "~": "about",
    "≈": "about",
    "<": "under",
    ">": "over",
    "<=": "at most",
    ">=": "at least",
    "≤": "at most",
    "≥": "at least",
    "→": "to",
    "->": "to",
    "@": "at",
    "$": "",
    "/": "",
}
