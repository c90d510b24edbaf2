"""Print the versions of Python, of the oracles, and of every installed package that they depend on."""

import platform
import re
from importlib import metadata
from pathlib import Path


def versions(requirements: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    while requirements:
        requirement = requirements.pop()
        name = re.split(r"[^\w.-]", requirement)[0].lower()
        if name in found or re.search(r"extra *==", requirement):
            continue
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            continue  # It is for another platform, or else the script that needs it fails.
        requirements += metadata.requires(name) or []
    return found


if __name__ == "__main__":
    oracles = Path(__file__).with_name("requirements.txt").read_text(encoding="utf-8").split()
    print(platform.python_version(), platform.machine(), sorted(versions(oracles).items()))
