"""What a newsreader calls each currency."""

NAMES = {
    "USD": "dollar",
    "EUR": "euro",
    "GBP": "pound",
    "JPY": "yen",
    "CHF": "Swiss franc",
    "CNY": "yuan",
    "CAD": "Canadian dollar",
    "AUD": "Australian dollar",
    "AED": "UAE dirham",
    "ARS": "Argentine peso",
    "BGN": "Bulgarian lev",
    "BRL": "Brazilian real",
    "CZK": "Czech koruna",
    "DKK": "Danish krone",
    "HKD": "Hong Kong dollar",
    "HUF": "forint",
    "IDR": "rupiah",
    "ILS": "shekel",
    "INR": "Indian rupee",
    "ISK": "Icelandic krona",
    "KRW": "Korean won",
    "MXN": "Mexican peso",
    "MYR": "ringgit",
    "NGN": "naira",
    "NOK": "Norwegian krone",
    "NZD": "New Zealand dollar",
    "PHP": "Philippine peso",
    "PLN": "zloty",
    "RON": "Romanian leu",
    "RUB": "rouble",
    "SAR": "Saudi riyal",
    "SEK": "Swedish krona",
    "SGD": "Singapore dollar",
    "THB": "baht",
    "TRY": "Turkish lira",
    "TWD": "Taiwan dollar",
    "ZAR": "rand",
}
SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "KRW": "₩"}
MAJORS = ("USD", "EUR", "GBP", "JPY", "CHF", "CNY", "CAD")


def spoken(code: str) -> str:
    return f"the {NAMES[code]}" if code in NAMES else code
