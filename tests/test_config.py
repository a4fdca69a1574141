from datetime import timedelta

import pytest

from onetake.config.load import load_config
from onetake.model.errors import InputError

FOLDER = '[destinations.out]\nkind = "folder"\npath = "out"\n'
PIPELINE = '[pipelines.my-rates]\nsource = { kind = "prices", file = "é.csv" }\npublish = ["out"]\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (path := tmp_path / "onetake.toml").write_bytes(text.encode(encoding))
        return load_config(path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_however_it_is_saved_paths_are_beside_the_file(load, tmp_path, encoding):
    config = load((FOLDER + PIPELINE).replace("\n", "\r\n"), encoding)
    assert config.pipeline("my-rates").source.file == tmp_path / "é.csv"
    assert config.data_dir == tmp_path / "data"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            FOLDER + PIPELINE + "min_scor = 6",
            "pipelines.my-rates.min_scor: .*Did you mean min_score",
        ),
        (FOLDER + PIPELINE + "timezone = 'UTC'", "timezone: this key belongs in another section"),
        (FOLDER + PIPELINE + "min_score = 11", "pipelines.my-rates.min_score: .*10"),
        (FOLDER + PIPELINE + "writer = 'gpt'", "writer: .*'claude' or 'template'"),
        (FOLDER + PIPELINE + "expire_after = 48", "expire_after: .*48h"),
        (FOLDER + PIPELINE.replace('"out"', '"ot"'), 'publish: There is no destination "ot"'),
        (FOLDER + PIPELINE.replace("my-rates", '"a b"'), "pipelines.a b: a name"),
        (FOLDER.replace("folder", "tiktok"), "destinations.out.kind: must be one of"),
        (FOLDER.replace("path", "paht"), "destinations.out.path: missing"),
        (FOLDER.replace(".out", ".core"), "a worker has that name"),
        ("timezone = 'Mars/Olympus'\n" + FOLDER, "timezone: unknown time zone"),
        ("alerts = 'out'\n" + FOLDER, "alerts: .*discord"),
        ("", "destinations: missing"),
        ("a = ", "not valid TOML"),
        ("a = " + "[" * 5000, "onetake.toml"),
        ("#" * 2_000_000, "limit"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_names_the_file_the_key_and_the_cause(load, text, message):
    with pytest.raises(InputError, match=message) as error:
        load(text)
    assert "onetake.toml" in str(error.value)


def test_the_environment_beats_dotenv_which_beats_the_file(load, tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(
        "UNRELATED=1\nexport ANTHROPIC_API_KEY='sk-${literal}'\nONETAKE_TIMEZONE=Asia/Tokyo\n"
        "ONETAKE_PIPELINES__MY_RATES__MAX_RETRIES=1\nONETAKE_TIMING__HOLD_AFTER=90s\n"
        + "".join(
            f"ONETAKE_DESTINATIONS__X__{key}=00123e4\n"
            for key in ("API_KEY", "API_SECRET", "ACCESS_TOKEN", "ACCESS_TOKEN_SECRET")
        ),
        encoding="utf-8-sig",
    )
    monkeypatch.setenv("ONETAKE_PIPELINES__MY_RATES__MAX_RETRIES", "2")
    monkeypatch.setenv("ONETAKE_PIPELINES__MY_RATES__PUBLISH", '["out", "x"]')
    monkeypatch.setenv("ONETAKE_DESTINATIONS__X__API_SECRET", "1e5")
    monkeypatch.setenv("ONETAKE_CONFIG", "not a setting")
    config = load("timezone = 'UTC'\n" + FOLDER + PIPELINE + "[destinations.x]\nkind = 'x'")
    pipeline, x = config.pipeline("my-rates"), config.destination("x")
    assert (str(config.timezone), config.timing.hold_after) == ("Asia/Tokyo", timedelta(seconds=90))
    assert (pipeline.max_retries, pipeline.publish) == (2, ("out", "x"))
    assert (x.api_key.get_secret_value(), x.api_secret.get_secret_value()) == ("00123e4", "1e5")
    assert config.claude.api_key.get_secret_value() == "sk-${literal}"


def test_an_error_does_not_repeat_a_secret(load):
    with pytest.raises(InputError) as error:
        load(FOLDER + "[destinations.chat]\nkind = 'discord'\nwebhook_url = 'htp:/hunter2'")
    assert "hunter2" not in str(error.value)
