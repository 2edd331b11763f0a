"""The models that the settings name, connected when first needed and kept between holes."""

import asyncio
import importlib
from dataclasses import dataclass, replace

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.backend import Backend, ModelError
from proofgrove.engine.model.profile import CHARACTERS_PER_TOKEN, Profile, find_profile
from proofgrove.engine.model.registry import running_server
from proofgrove.engine.runtime.extras import how_to_install
from proofgrove.engine.settings import DEFAULT_MODEL_TIMEOUT, DEFAULT_TIMEOUT, BadSetting, Settings


@dataclass(frozen=True, repr=False)
class Choice:
    """With no URL, the model runs in this process. It has no `repr`, which would show the key."""

    url: str
    name: str
    key: str = ""
    profile: str = ""


@dataclass
class Model:
    backend: Backend
    profile: Profile
    characters_per_token: float = CHARACTERS_PER_TOKEN
    """It is lowered whenever a prompt proves too long."""

    @property
    def context(self) -> int:
        return min(self.profile.context, self.backend.context or self.profile.context)


def main_choice(settings: Settings) -> Choice | None:
    if settings.model == "none":
        return None
    server = None if settings.model_url else running_server()
    if server and settings.model in ("", server.model):
        return Choice(server.url, server.model, server.key, settings.profile or server.profile)
    if settings.model or settings.model_url:
        return Choice(settings.model_url, settings.model, settings.api_key, settings.profile)
    return None


def timeout_of(settings: Settings) -> float:
    return settings.timeout or (DEFAULT_MODEL_TIMEOUT if main_choice(settings) else DEFAULT_TIMEOUT)


def check_choice(settings: Settings) -> None:
    """Finds what is wrong with the settings before any search starts."""
    if choice := main_choice(settings):
        try:
            find_profile(choice.profile, choice.name)
        except ProofgroveError as error:
            name = "profile" if settings.profile else "model"
            raise BadSetting(name, error.cause, error.cure) from error
    elif not (settings.builtin or settings.tactician_model):
        raise BadSetting(
            "builtin",
            "--no-builtin leaves nothing to search with.",
            "Run `proofgrove serve`, or pass --model or --model-url.",
        )


def role_choice(settings: Settings, name: str) -> Choice:
    """A chat model for one of VERITAS's roles."""
    if settings.chat_url:
        return Choice(settings.chat_url, name, settings.chat_key, "chat")
    return replace(main_choice(settings) or Choice("", ""), name=name, profile="chat")


class ModelPool:
    def __init__(self) -> None:
        self._models: dict[Choice, asyncio.Task[Model]] = {}

    async def get(self, choice: Choice) -> Model:
        """A hole may end while a model loads, and the next hole then takes the loading over."""
        task = self._models.get(choice)
        if task is None or (task.done() and task.exception()):
            task = self._models[choice] = asyncio.create_task(_connect(choice))
        return await asyncio.shield(task)

    async def require(self, choice: Choice, cure: str) -> Model:
        """For work that cannot go on without the model."""
        try:
            return await self.get(choice)
        except ModelError as failure:
            raise ProofgroveError(str(failure), cure) from None

    async def close(self) -> None:
        await self.keep_only(None)

    async def keep_only(self, choice: Choice | None) -> None:
        tasks = [self._models.pop(other) for other in list(self._models) if other != choice]
        for task in tasks:
            task.cancel()
        for model in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(model, Model):
                await model.backend.close()


async def _connect(choice: Choice) -> Model:
    """These libraries take seconds to import, during which the built-in prover goes on."""
    backend: Backend
    if choice.url:
        served = await asyncio.to_thread(importlib.import_module, "proofgrove.engine.model.served")
        try:
            backend = await served.ServedModel.connect(choice.url, choice.name, choice.key)
        except ModelError:
            raise
        except Exception as error:
            # The client's own message may quote the URL, password and all.
            problem = f"The model's server cannot be used ({type(error).__name__}). Check its URL."
            raise ModelError(problem, is_permanent=True) from None
    else:
        try:
            local = await asyncio.to_thread(
                importlib.import_module, "proofgrove.engine.model.local"
            )
        except ImportError as error:
            raise ModelError(
                f"Without --model-url, a model needs {error.name}. {how_to_install('local')}",
                is_permanent=True,
            ) from error
        backend = await asyncio.to_thread(local.LocalModel, choice.name)
    return Model(backend, find_profile(choice.profile, backend.name))
