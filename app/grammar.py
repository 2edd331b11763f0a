"""The command line's commands and options."""

import argparse
import typing
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.settings import describe_settings

_STAGES = {
    "all": "run every stage in order",
    "extract": "collect theorems, proofs and tactic states",
    "pretrain": "go on pre-training on raw Lean source",
    "annotate": "have a served chat model comment the proofs",
    "sft": "fine-tune on proofs and tactic states",
    "iterate": "search with the model, and train on what is found",
    "grpo": "reinforce with Lean's verdict as the reward",
    "evaluate": "score each model on held-out theorems",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> typing.NoReturn:
        """In place of a usage text that lists every setting."""
        raise ProofgroveError(f"Bad usage: {message}.", f"See `{self.prog} --help`.")


def _positive(kind: type[int] | type[float]) -> typing.Callable[[str], float]:
    def parse(text: str) -> float:
        if not (number := kind(text)) > 0:
            raise ValueError(text)
        return number

    parse.__name__ = f"positive {'integer' if kind is int else 'number'}"
    return parse


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "settings", "Each can also be set as PROOFGROVE_NAME, or in proofgrove.toml."
    )
    for setting in describe_settings():
        options: dict[str, typing.Any] = {"dest": f"setting:{setting.name}", "default": None}
        if setting.kind is bool:
            options["action"] = argparse.BooleanOptionalAction
        elif typing.get_origin(setting.kind) is typing.Literal:
            options["choices"] = typing.get_args(setting.kind)
        else:
            options |= {
                "metavar": setting.value,
                "action": "append" if setting.default == () else None,
            }
        default = "on" if setting.default is True else setting.default
        meaning = f"{setting.meaning} (default: {default})" if default else setting.meaning
        if setting.meaning:
            group.add_argument(f"--{setting.name}", help=meaning, **options)


def _add_stages(train: argparse.ArgumentParser) -> list[argparse.ArgumentParser]:
    stages = train.add_subparsers(dest="stage", metavar="STAGE", required=True)
    for name, summary in _STAGES.items():
        stage = stages.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        stage.add_argument("--out", type=Path, default=Path("proofgrove-train"), metavar="DIR")
        stage.add_argument(
            "--preset", metavar="NAME", help="tiny (default), 24gb, paper, or a file"
        )
        stage.add_argument("--base", metavar="MODEL", help="in place of the preset's")
        files: dict[str, typing.Any] = {"type": Path, "action": "append", "metavar": "PATH"}
        if name in ("all", "extract"):
            stage.add_argument(
                "sources", type=Path, nargs="*", metavar="PATH", help="default: Lean's own sources"
            )
            stage.add_argument(
                "--traces", action="store_true", help="add the proofs of your searches"
            )
            stage.add_argument("--leandojo", **files, help="add an export, or a traced repository")
            stage.add_argument(
                "--exclude", **files, help="a benchmark whose test set must stay out"
            )
        if name in ("all", "iterate"):
            stage.add_argument("--statements", **files, help="JSON Lines of statements to prove")
            stage.add_argument(
                "--project", type=Path, metavar="DIR", help="has their imports built"
            )
            stage.add_argument(
                "--imports", nargs="+", metavar="MODULE", help="in place of their own"
            )
    return list(stages.choices.values())


def build_parser() -> tuple[argparse.ArgumentParser, list[str]]:
    """The parser, and the names of its commands."""
    parser = _Parser(
        prog="proofgrove",
        description="Finds checked proofs for the sorries in Lean 4 files.",
        epilog="`proofgrove [PATH]` is short for `proofgrove open [PATH]`.",
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    parser.set_defaults(path=Path(), opened=None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    opening = command("open", "open a file or a folder in the terminal interface")
    opening.add_argument("opened", type=Path, nargs="?", metavar="PATH")

    replay = command("replay", "show a recorded search, or follow one that is running")
    replay.add_argument("trace", type=Path, nargs="?", metavar="TRACE", help="default: the latest")
    replay.add_argument("--html", type=Path, metavar="FILE", help="save it as a page instead")

    holes = command("holes", "list the sorries of a file, with their goals")
    holes.add_argument("path", type=Path, metavar="FILE")

    fill = command("fill", "search for proofs of the sorries in files and folders")
    fill.add_argument("paths", type=Path, nargs="+", metavar="PATH")
    fill.add_argument("--hole", type=_positive(int), metavar="N", help="only the Nth sorry")
    fill.add_argument("--line", type=_positive(int), metavar="L", help="only sorries on line L")
    fill.add_argument("--decl", metavar="NAME", help="only sorries in this declaration")
    fill.add_argument(
        "--total-time",
        type=_positive(float),
        metavar="S",
        help="seconds in all, shared among the sorries",
    )
    fill.add_argument(
        "--conditional", action="store_true", help="also write what cites unproved lemmas"
    )

    fill.add_argument(
        "--skeleton", action="store_true", help="where no proof is found, use the best partial one"
    )

    trial = command("try", "check your own tactic in the place of a sorry")
    trial.add_argument("path", type=Path, metavar="FILE")
    trial.add_argument("--hole", type=_positive(int), metavar="N", required=True)
    trial.add_argument("--tactic", metavar="TEXT", required=True, help="tactics, or a term")

    bench = command("bench", "measure the provers on hidden proofs, or on sorries")
    bench.add_argument("paths", type=Path, nargs="+", metavar="PATH", help="sources, or a .jsonl")
    bench.add_argument("--out", type=Path, default=Path("proofgrove-bench"), metavar="DIR")
    bench.add_argument(
        "--methods", nargs="+", choices=("stock", "sample", "veritas", "rmaxts", "auto")
    )
    bench.add_argument("--split", choices=("tune", "test", "all"))
    bench.add_argument("--count", type=_positive(int), metavar="N", help="problems to sample")
    bench.add_argument("--per-file", type=_positive(int), metavar="N")
    bench.add_argument("--sorries", action="store_true", help="take the sorries that stand in PATH")
    published = bench.add_argument_group("for a published set")
    published.add_argument("--project", type=Path, metavar="DIR", help="a project with Mathlib")
    published.add_argument("--imports", nargs="+", metavar="MODULE", help="in place of its own")
    published.add_argument("--statements", action="store_true", help="PATH has one a file")
    published.add_argument("--names", type=Path, metavar="FILE", help="lists the only ones to use")

    command("lsp", "run the language server on standard input and output")

    serve = command("serve", "serve a prover model on this machine's GPUs, with vLLM")
    serve.add_argument("name", nargs="?", metavar="MODEL", help="a hub name, or a model's folder")
    serve.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")

    doctor = command("doctor", "say what was found, and what to do about anything missing")
    doctor.add_argument("path", type=Path, nargs="?", default=Path(), metavar="PATH")

    completion = command("completion", "print a script that completes these commands in a shell")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))

    train = command("train", "train a prover model on Lean code")
    stages = _add_stages(train)

    for spread in (fill, bench, *stages):
        spread.add_argument("--ray", metavar="ADDRESS", help="spread the work over a Ray cluster")
    for writing in (fill, trial):
        writing.add_argument("--write", action="store_true", help="write proofs into the file")
    for scriptable in (holes, fill, trial, bench):
        scriptable.add_argument("--json", action="store_true", help="print one JSON object a line")
    for configurable in (*commands.choices.values(), *stages):
        if configurable not in (replay, completion, train):
            _add_settings(configurable)
    return parser, list(commands.choices)
