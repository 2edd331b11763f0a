import httpx2
import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.folders import config_folder
from proofgrove.engine.session.configuration import Configuration
from proofgrove.engine.settings import Settings

URL = "http://127.0.0.1:1"


def load(path, flags=None, **options):
    """The settings, and what the user is told."""
    told = []
    configuration = Configuration(flags or {}, told.append, **options)
    settings = configuration.settings_for(path)
    assert configuration.settings_for(path) == settings
    return settings, told


def write_own(text):
    config_folder().mkdir(exist_ok=True)
    (config_folder() / "proofgrove.toml").write_text(text)


def test_flags_beat_the_environment_then_the_project_then_the_user(tmp_path, monkeypatch):
    write_own("timeout = 1\nbuild = true")
    assert load(tmp_path)[0].timeout == 1
    (tmp_path / "proofgrove.toml").write_text("\ufefftimeout = 2\r\n")
    assert load(tmp_path / "deep" / "File.lean")[0].timeout == 2
    monkeypatch.setenv("PROOFGROVE_TIMEOUT", "3")
    assert load(tmp_path)[0].timeout == 3
    assert load(tmp_path, {"timeout": "4.5"}) == (Settings(timeout=4.5, build=True), [])


@pytest.mark.parametrize("is_strict", [False, True])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("timeout = -1", "`timeout`"),
        ("time-out = 1", "Did you mean `timeout`?"),
        ("state_comment = false", "Did you mean `state-comment`?"),
        ("hint = [1]", "`hint`"),
        ("[search]\nkind = 1", "`search`"),
        ('profile = "none such"', "`profile`"),
        (f'model-url = "{URL}/other"', "a project may not decide"),
        ('model = "./weights"', "a project may not decide"),
        (f'chat-url = "{URL}"', "a project may not decide"),
        ("build = true", "a project may not decide"),
    ],
)
def test_a_bad_key_is_named_once_and_costs_only_itself(tmp_path, text, cause, is_strict):
    write_own(f'model-url = "{URL}"')
    (tmp_path / "proofgrove.toml").write_text(f"trace = false\n{text}")
    settings, [told] = load(tmp_path, is_strict=is_strict)
    assert settings == Settings(trace=False, model_url=URL)
    assert cause in told
    assert str(tmp_path) in told


def test_a_project_that_leaves_nothing_to_search_with_keeps_its_other_settings(tmp_path):
    (tmp_path / "proofgrove.toml").write_text("trace = false\nbuiltin = false")
    settings, [told] = load(tmp_path)
    assert (settings, "`builtin`" in told) == (Settings(trace=False), True)


@pytest.mark.parametrize(
    ("own", "project", "expected"),
    [
        ("", 'trace = "off"', {"trace": False}),
        ("", "traces = false", {"trace": False}),
        ("", "trace = false\ntimeout =", {"trace": False, "remember": False}),
        ('model = "none', "", {"trace": False, "remember": False, "model": "none"}),
        ('modle = "none"', "", {"model": "none"}),
        ('model = "served"\nmodel-url = "http://[::1"', "", {"model": "none"}),
        ('critic-model = "served"\nchat-url = "host"', "", {}),
        (f'model-url = "{URL}"', 'model = "none"', {"model": "none", "model_url": URL}),
    ],
)
def test_a_setting_in_doubt_neither_stores_nor_sends(tmp_path, own, project, expected):
    write_own(own)
    (tmp_path / "proofgrove.toml").write_text(project)
    settings, told = load(tmp_path)
    assert (settings, len(told)) == (Settings(**expected), 1)


def test_a_flag_settles_a_doubt(tmp_path):
    write_own('trace = "off"\nmodel-url = "host"')
    assert load(tmp_path, {"trace": True, "model-url": URL})[0] == Settings(model_url=URL)


@pytest.mark.parametrize("damage", ["text", "link", "folder"])
def test_a_file_that_cannot_be_read_is_an_error_on_the_command_line(tmp_path, damage):
    file = tmp_path / "proofgrove.toml"
    {"text": file.write_text, "link": file.symlink_to, "folder": lambda _: file.mkdir()}[damage](
        "="
    )
    with pytest.raises(ProofgroveError, match=f"Cannot read {file}"):
        load(tmp_path, is_strict=True)


@pytest.mark.parametrize("name", ["model-url", "chat-url"])
@pytest.mark.parametrize(
    "rest",
    [
        *("[::1", "[nope]", "[::1]x", "host:port", "host:99999", "host:0", "host:-1", "", ":80"),
        *("ho\x01st", "host/\x7f", "host\n", "ho st", "a..b", "1.2.3.999", "\udcff", "☃.example"),
    ],
)
def test_a_malformed_url_is_refused_without_its_password(name, rest):
    with pytest.raises(ProofgroveError, match=f"`{name}` in the flags") as raised:
        load(None, {name: f"http://me:hunter2@{rest}"}, is_strict=True)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "url",
    ["http://[::1]:8000/v1", "https://me:p%40ss@a_b.example/v1?x=1", "http://bücher.example", URL],
)
def test_the_client_takes_a_url_that_passes(url):
    settings, told = load(None, {"model-url": url}, is_strict=True)
    assert (settings.model_url, told) == (url, [])
    assert httpx2.URL(url).host
