"""Finding the runpipeline binary."""

import functools
import os
import shutil
from pathlib import Path

from corpuspack._errors import CorpusError, type_name

AnyPath = str | os.PathLike[str]


def path_text(path: object, argument: str) -> str:
    """Return a path as a string, or say that an argument is not one."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{argument} must be a string or a path, not {type_name(path)}")
    return with_home(os.fsdecode(path))


def with_home(path: str) -> str:
    """Take ~/ for the home folder, as a shell does. A job would otherwise make a folder that is named ~."""
    return os.path.expanduser(path) if path.startswith("~/") else path  # noqa: PTH111


def find_binary(given: AnyPath | None) -> str:
    """Return the binary that is given, or named in CORPUSPACK_BINARY, or installed with the package, or on the PATH."""
    name = path_text(given, "binary") if given else os.environ.get("CORPUSPACK_BINARY")
    name = name or _installed_binary() or "runpipeline"
    if found := shutil.which(name):
        return os.path.abspath(found)  # noqa: PTH100
    raise CorpusError(
        f"{name}: there is no such program; install corpuspack's wheel for this system, "
        "put runpipeline on the PATH, or name it in CORPUSPACK_BINARY"
    )


@functools.cache
def _installed_binary() -> str | None:
    """Return the binary that the package's wheel has installed, whether or not its environment is activated."""
    from importlib import metadata  # it takes as long to import as all the rest

    try:
        files = metadata.files("corpuspack") or []
    except metadata.PackageNotFoundError:
        return None
    # pip install --target puts the scripts beside the package, and records another place for them.
    for name in ("runpipeline", "runpipeline.exe"):
        beside = Path(__file__).parents[1] / "bin" / name
        for path in [beside, *(Path(file.locate()) for file in files if file.name == name)]:
            if path.is_file():
                return str(path.resolve())
    return None
