"""Puts the runpipeline binary among a wheel's scripts, so that installing the wheel puts it on the PATH.

CORPUSPACK_WHEEL_BINARY chooses the binary:

    not set   build it if Go and its sources are here, and otherwise make a wheel without it
    none      make a wheel without it, which serves every system
    a path    take that file, which was built for the platform tags in CORPUSPACK_WHEEL_PLATFORM
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

# Any of these in the environment could give a binary for another machine, or one that needs libraries.
GO_SETTINGS = {"CGO_ENABLED": "0", "GOOS": "", "GOARCH": "", "GOAMD64": "v1", "GOARM64": "v8.0", "GOWORK": "off"}


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="corpuspack-wheel-")
        given = os.environ.get("CORPUSPACK_WHEEL_BINARY")
        if given == "none":
            return
        if given and not Path(given).is_file():
            raise ValueError(f"CORPUSPACK_WHEEL_BINARY is {given}; give the whole path of a binary, or none")
        if binary := Path(given) if given else self._build():
            platform = given and os.environ.get("CORPUSPACK_WHEEL_PLATFORM") or next(iter(platform_tags()))
            build_data["shared_scripts"][str(binary)] = "runpipeline" + (".exe" if platform.startswith("win") else "")
            build_data["tag"], build_data["pure_python"] = f"py3-none-{platform}", False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _build(self) -> Path | None:
        """Build the binary for this machine, or return None if nothing here could."""
        module, environment = Path(self.root).parent, os.environ | GO_SETTINGS
        go = shutil.which("go")
        if not go or not (module / "cmd" / "runpipeline").is_dir():
            self.app.display_warning(
                "Go or the Go sources are missing, so the package will need runpipeline on the PATH."
            )
            return None
        # This fails if Go is too old for the module, and cannot fetch a newer version of itself.
        if subprocess.run([go, "list", "-m"], cwd=module, env=environment, stdout=subprocess.DEVNULL).returncode:
            self.app.display_warning("This Go cannot build runpipeline, so the package will need that on the PATH.")
            return None
        binary = Path(self._scratch.name, "runpipeline")
        command = [go, "build", "-trimpath", "-ldflags=-s -w", "-o", str(binary), "./cmd/runpipeline"]
        if subprocess.run(command, cwd=module, env=environment).returncode:
            raise RuntimeError(
                "Go could not build runpipeline, for the reason above. "
                "To install the package without it, set CORPUSPACK_WHEEL_BINARY=none."
            )
        return binary
