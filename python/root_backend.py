"""The build backend of the repository's root. It builds the package in this folder, so pip needs no subdirectory."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import hatchling.build

_PACKAGE = Path(__file__).resolve().parent


def _in_package(build: Callable[..., str]) -> Callable[..., str]:
    def hook(directory: str, *args: object, **kwargs: object) -> str:
        output = Path(directory).resolve()
        with contextlib.chdir(_PACKAGE):
            return build(str(output), *args, **kwargs)

    return hook


def get_requires_for_build_editable(config_settings: dict[str, object] | None = None) -> list[str]:
    with contextlib.chdir(_PACKAGE):
        return hatchling.build.get_requires_for_build_editable(config_settings)


build_wheel = _in_package(hatchling.build.build_wheel)
build_editable = _in_package(hatchling.build.build_editable)
build_sdist = _in_package(hatchling.build.build_sdist)
