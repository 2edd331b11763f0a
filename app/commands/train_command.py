"""`proofgrove train`."""

import contextlib
import importlib.util
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import filelock
import msgspec

from proofgrove.app.rendering import plain
from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.engine.cluster.dispatcher import open_dispatcher
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.extras import how_to_install
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.training.context import TrainingContext
from proofgrove.training.folder import STAGES, Figures, Folder, Plan, read_plan, store_json
from proofgrove.training.recipe import load_recipe

_PACKAGES = ("torch", "transformers", "trl", "peft", "datasets", "accelerate", "tensorboard")


def _existing(path: Path) -> str:
    if not path.exists():
        raise ProofgroveError(f"{path} does not exist.", "Check the path.")
    return str(path.resolve())


def _plan(arguments: Namespace, settings: Settings, earlier: Plan | None) -> Plan:
    """What the flags leave open stays as the folder has it."""
    plan = earlier or Plan(load_recipe(arguments.preset or "tiny"))
    recipe = load_recipe(arguments.preset) if arguments.preset else plan.recipe
    if base := arguments.base:
        recipe = msgspec.structs.replace(
            recipe, base=_existing(Path(base)) if Path(base).is_dir() else base
        )
    flags = {name: value for name, value in vars(arguments).items() if value}
    lists = ("sources", "leandojo", "exclude", "statements")
    given: dict[str, object] = {n: tuple(map(_existing, flags[n])) for n in lists if n in flags}
    given |= {
        "traces": flags.get("traces", plan.traces),
        "project": _existing(flags["project"]) if "project" in flags else plan.project,
        "imports": tuple(flags.get("imports", plan.imports)),
        "seed": plan.seed if settings.seed is None else settings.seed,
    }
    return msgspec.structs.replace(plan, recipe=recipe, **given)


@contextlib.contextmanager
def _opened(arguments: Namespace, settings: Settings) -> Iterator[Folder]:
    root = arguments.out.resolve()
    earlier = read_plan(root)
    folder = Folder(root, _plan(arguments, settings, earlier))
    if earlier:
        folder.require_fit_with(earlier)
    elif root.is_dir() and any(path.name[0] != "." for path in root.iterdir()):
        raise ProofgroveError(f"{root} holds other files.", "Name a new or empty folder.")
    root.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(root / ".lock", blocking=False):
            store_json(root / "run.json", folder.plan)
            yield folder
    except filelock.Timeout:
        raise ProofgroveError(f"Another run is using {root}.", "Wait for it to end.") from None


async def _train(
    folder: Folder, arguments: Namespace, workspace: Workspace, terminal: Terminal
) -> None:
    from proofgrove.training.stages import run_stages

    def ended(stage: str, figures: Figures) -> None:
        shown = (f"{name.replace('_', ' ')} {round(value, 3):,}" for name, value in figures.items())
        terminal.show(plain(f"{stage}: ", "bold") + plain(", ".join(shown)))

    wanted = STAGES if arguments.stage == "all" else [arguments.stage]
    async with open_dispatcher(workspace, arguments.ray) as dispatcher:
        await run_stages(TrainingContext(folder, dispatcher, arguments.ray), wanted, ended)


def run(arguments: Namespace, settings: Settings) -> int:
    if missing := [name for name in _PACKAGES if not importlib.util.find_spec(name)]:
        raise ProofgroveError(f"Training needs {', '.join(missing)}.", how_to_install("train"))
    with Terminal() as terminal, _opened(arguments, settings) as folder:
        run_until_signal(_train(folder, arguments, Workspace(settings, terminal), terminal))
        if len(folder.models()) > 1:
            is_published = arguments.stage in ("all", "evaluate")
            model = arguments.out / "model" if is_published else folder.latest_model
            terminal.show(plain(f"To use the model: proofgrove fill FILE --model {model}"))
    return 0
