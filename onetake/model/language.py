"""Language tags, such as `en-GB`. Apart from `locale`, so that using one loads no locale data."""


def is_english(language: str) -> bool:
    return language.lower().replace("_", "-").partition("-")[0] == "en"
