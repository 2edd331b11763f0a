"""The files that are listed: in a folder, only those that may hold a sorry."""

import os
from pathlib import Path
from typing import Self

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.folders import real_path
from proofgrove.engine.source.survey import SurveyedFile, sorry_words, survey


class FileList:
    """Paths are resolved."""

    def __init__(self) -> None:
        self.root: Path | None = None
        """None until a file or a folder has been read."""
        self.paths: set[Path] = set()
        self.problems: dict[Path, ProofgroveError] = {}
        self.folders: set[Path] = set()
        self._sorry_words = sorry_words(())

    @classmethod
    def read(cls, root: Path) -> Self:
        files, surveyed = cls(), survey([root])
        files.root = real_path(root)
        files._sorry_words = sorry_words(file.source for file in surveyed)
        for file in surveyed:
            path = real_path(file.path)
            if file.problem and path == files.root:
                raise file.problem
            if os.path.isdir(path.parent):
                files.folders.add(path.parent)
            files._add(path, file)
        return files

    def add_saved(self, path: Path) -> None:
        """Lists a file that has just been saved, if it belongs here."""
        is_new = path not in self.paths and not path.name.startswith(".")
        if is_new and self.root and self.root.is_dir() and os.path.isfile(path):
            self._add(path, *survey([path]))

    def _add(self, path: Path, file: SurveyedFile) -> None:
        """A file that cannot be read may hold a sorry, and is listed with its problem."""
        if file.problem:
            self.problems[path] = file.problem
        if file.problem or path == self.root or self._sorry_words.search(file.source.text):
            self.paths.add(path)

    def short_name(self, path: Path) -> Path:
        if self.root and self.root in path.parents:
            return path.relative_to(self.root)
        return Path(path.name)
