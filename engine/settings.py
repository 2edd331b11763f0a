"""Every setting: its type, default and meaning, and the values that it may take."""

import functools
import ipaddress
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from proofgrove.engine.errors import ProofgroveError

Search = Literal["auto", "rmaxts", "veritas", "sample"]

DEFAULT_TIMEOUT = 30.0
DEFAULT_MODEL_TIMEOUT = 300.0


def _about(description: str, value: str = "N", *, user_only: bool = False, **limits: Any) -> Meta:
    """A project's own file may not set what is `user_only`: it could run code or send text away."""
    return Meta(description=description, extra={"value": value, "user_only": user_only}, **limits)


def _role(role: str) -> Meta:
    return _about(f"a chat model for VERITAS's {role}, or `builtin`", "NAME", user_only=True)


_KEY = r"^[!-~]*\Z"


class Settings(
    msgspec.Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True
):
    timeout: Annotated[
        Annotated[float, Meta(gt=0, le=1e6)] | None,
        _about("seconds to spend on each hole (default: 30, or 300 with a model)", "S"),
    ] = None
    search: Annotated[Search, _about("the search")] = "auto"
    builtin: Annotated[bool, _about("use the built-in prover")] = True
    hint: Annotated[
        tuple[str, ...], _about("a lemma or tactic to try first, or words for the model", "TEXT")
    ] = ()
    remember: Annotated[bool, _about("keep found proofs, and try them before searching")] = True
    trace: Annotated[bool, _about("record each search, for `proofgrove replay`")] = True

    model: Annotated[
        str, _about("a served model's name, a model to run here, or `none`", "NAME", user_only=True)
    ] = ""
    model_url: Annotated[str, _about("an OpenAI-compatible server", "URL", user_only=True)] = ""
    api_key: Annotated[str, _about("", user_only=True, pattern=_KEY)] = ""
    profile: Annotated[str, _about("the prompt format; by default the model's own", "NAME")] = ""
    parallel: Annotated[int, _about("generations in flight", ge=1, le=4096)] = 32
    generations: Annotated[int, _about("expansions for each tree; 0 is no limit", ge=0)] = 0
    trees: Annotated[int, _about("independent RMaxTS trees", ge=1, le=1024)] = 1
    prompt: Annotated[
        Literal["mix", "cot", "plain"], _about("whether the model reasons before it proves")
    ] = "mix"
    seed: Annotated[int | None, _about("makes a run with --parallel 1 --threads 1 repeat")] = None
    repair: Annotated[bool, _about("mend a model's proofs, and take up their failed parts")] = True
    discount: Annotated[float, _about("RMaxTS's γ; 1 is plain UCB1", gt=0, le=1)] = 0.99
    intrinsic_reward: Annotated[bool, _about("reward RMaxTS for reaching new states")] = True
    state_comment: Annotated[bool, _about("show a resuming model the tactic state")] = True

    chat_url: Annotated[
        str, _about("the server of the roles' chat models", "URL", user_only=True)
    ] = ""
    chat_key: Annotated[str, _about("", user_only=True, pattern=_KEY)] = ""
    strategist_model: Annotated[str, _role("Strategist")] = ""
    retriever_model: Annotated[str, _role("Retriever")] = ""
    critic_model: Annotated[str, _role("Critic")] = ""
    tactician_model: Annotated[str, _role("Tactician")] = ""

    threads: Annotated[int, _about("checks at once; 0 is one for each core", ge=0, le=1024)] = 0
    memory: Annotated[
        float, _about("gigabytes that Lean may use; 0 is half of the machine's", "GB", ge=0, le=1e6)
    ] = 0
    build: Annotated[bool, _about("build stale imports without asking", user_only=True)] = False
    install_lean: Annotated[
        bool, _about("install Lean without asking if there is none", user_only=True)
    ] = False
    any_lean: Annotated[
        bool, _about("use another Lean if the pinned one is not installed", user_only=True)
    ] = False

    def but(self, **changes: object) -> Self:
        return msgspec.structs.replace(self, **changes)

    @property
    def check_seconds(self) -> float:
        """The limit for checking one given proof."""
        return self.timeout or DEFAULT_TIMEOUT

    @property
    def command_seconds(self) -> float:
        """How long Lean may take to read one command of the user's file."""
        return max(self.timeout, 10.0) if self.timeout else 120.0

    def __repr__(self) -> str:
        """Without values, as two of them are secrets."""
        return "Settings(…)"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return []


@dataclass(frozen=True)
class Description:
    name: str
    kind: Any
    default: object
    meaning: str
    """Empty for a secret, which has no flag: other users can read a command line."""
    value: str
    user_only: bool

    @property
    def variable(self) -> str:
        return f"PROOFGROVE_{self.name.upper().replace('-', '_')}"


@functools.cache
def describe_settings() -> Sequence[Description]:
    return [
        Description(field.encode_name, kind, field.default, meta.description, **meta.extra)
        for field in msgspec.structs.fields(Settings)
        for kind, meta in [get_args(field.type)]
    ]


class BadSetting(ProofgroveError):
    def __init__(self, name: str, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.name = name


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        host, address = parts.hostname or "", parts.netloc.rpartition("@")[2]
        if address.startswith("[") or re.fullmatch(r"\d+(\.\d+){3}", host):
            ipaddress.ip_address(host)
        return (
            parts.scheme in ("http", "https")
            and re.fullmatch(r"(\[.+\]|[\w.-]+)(:\d*)?", address) is not None
            and bool(host.encode("idna"))
            and parts.port != 0
            # `urlsplit` drops some control characters that the client refuses.
            and text.isprintable()
            and " " not in text
        )
    except ValueError:
        return False


def check_setting(name: str, value: object, origin: str) -> None:
    """No message repeats a key or a URL, which may hold a password."""
    cure = "`proofgrove fill --help` lists the settings."
    try:
        msgspec.convert({name: value}, Settings, strict=False)
    except msgspec.ValidationError as error:
        names = [setting.name for setting in describe_settings()]
        if name in names:
            problem = str(error).partition(" - at `")[0]
            raise BadSetting(name, f"`{name}` in {origin} is wrong: {problem}.", cure) from None
        import difflib

        near = difflib.get_close_matches(name.lower(), names, 1, 0.7)
        guess = f" Did you mean `{near[0]}`?" if near else ""
        cause = f"Unknown `{name}` in {origin}.{guess}"
        raise BadSetting(near[0] if near else name, cause, cure) from None
    if name.endswith("-url") and value and not _is_url(str(value)):
        raise BadSetting(
            name,
            f"`{name}` in {origin} is not a valid URL.",
            "Write it as http://HOST:PORT or https://HOST/PATH, with a port from 1 to 65535.",
        )
