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
        (FOLDER + PIPELINE + "footage = ''", "footage: give a folder"),
        (FOLDER + PIPELINE + "music = ''", "music: give a path"),
        (FOLDER + PIPELINE.replace('["out"]', "[]"), "publish: empty"),
        ("claude = 'sk-ant'\n" + FOLDER, "claude: must be a table"),
        ("", "destinations: missing"),
        (FOLDER + "daily_cap = " + "9" * 5000, "too many digits"),
        (FOLDER + "daily_cap = 0x" + "f" * 5000, "out.daily_cap: a number has too many"),
        (FOLDER + f"daily_cap = '{'8' * 4000}'", "out.daily_cap: a number has too many"),
        (FOLDER + PIPELINE + "[defaults]\nmin_score = 11", r"^\S+ defaults.min_score: .*10.$"),
        (FOLDER + "[defaults]\naproval = true", "defaults.aproval: .*Did you mean approval"),
        (FOLDER + PIPELINE + "seconds = 1\n[defaults]\nseconds = 20", "my-rates.seconds"),
        (
            FOLDER + PIPELINE.replace('publish = ["out"]', "[defaults]\npublish = 'ot'"),
            'defaults.publish: There is no destination "ot"',
        ),
        ("defaults = 'template'\n" + FOLDER, "defaults: must be a table"),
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


def test_a_pipelines_own_value_beats_the_defaults(load, monkeypatch):
    monkeypatch.setenv("ONETAKE_DEFAULTS__APPROVAL", "true")
    config = load(
        FOLDER
        + "[defaults]\nwriter = 'template'\npublish = 'out'\nsource = { kind = 'ecb' }\n"
        + "brand = { theme = 'pop', accent = '#112233' }\n[pipelines.plain]\n"
        + PIPELINE
        + "writer = 'claude'\napproval = false\nbrand.theme = 'paper'"
    )
    found = [
        (each.writer, each.approval, each.source.kind, each.brand.theme)
        for each in config.pipelines.values()
    ]
    assert found == [("template", True, "ecb", "pop"), ("claude", False, "prices", "paper")]
    assert config.pipeline("my-rates").brand.accent == config.pipeline("plain").brand.accent


def test_an_error_does_not_repeat_a_secret(load):
    with pytest.raises(InputError) as error:
        load(FOLDER + "[destinations.chat]\nkind = 'discord'\nwebhook_url = 'htp:/hunter2'")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ONETAKE_PIPELINE__MY_RATES__APPROVAL=true", "ONETAKE_PIPELINE__MY.*unknown variable"),
        ("ONETAKE_TIMEZON=Asia/Tokyo", "ONETAKE_TIMEZON: unknown variable"),
        ("ONETAKE_PIPELINES__MY_RATES__APPROVAL: true", "line 3: write NAME=value"),
        ('ANTHROPIC_API_KEY="hunter2', "line 3: .*quotes"),
        ("ONETAKE_PIPELINES__MY_RATES__PUBLISH=out", "MY_RATES__PUBLISH: .*JSON"),
        ("ONETAKE_DEFAULTS__WRITER=hunter2", "DEFAULTS__WRITER: defaults.writer"),
        ("ONETAKE_TIMEZONE=hunter2", "ONETAKE_TIMEZONE: timezone: unknown"),
        ("ONETAKE_DESTINATIONS__X__API_KEY=hunter2", "X__API_KEY: destinations.x.kind: missing"),
    ],
)
def test_a_mistake_in_dotenv_is_refused_and_traced_to_it(load, tmp_path, line, message):
    (tmp_path / ".env").write_text(f"# Keys\n\n{line}\n")
    with pytest.raises(InputError, match=rf"\.env.*{message}") as error:
        load(FOLDER + PIPELINE)
    assert "hunter2" not in str(error.value)


def test_the_environment_may_hold_names_that_are_not_settings(load, monkeypatch):
    monkeypatch.setenv("ONETAKE_PORT", "tcp://10.0.0.1:8240")
    load(FOLDER)
    monkeypatch.setenv("ONETAKE_DESTINATION__OUT__DAILY_CAP", "1")
    with pytest.raises(InputError, match="DAILY_CAP: unknown variable"):
        load(FOLDER)


def test_a_tilde_that_names_no_user_is_part_of_the_name(load, tmp_path):
    assert load("data_dir = '~old-data'\n" + FOLDER).data_dir == tmp_path / "~old-data"
