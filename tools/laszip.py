"""Finds LASzip, which is optional and which Debian 12 does not package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Optional

PACKAGE = "liblaszip-dev"
PRIVATE = Path(".deps/laszip")


def prefix() -> Optional[Path]:
    for candidate in (Path("/usr"), Path("/usr/local"), PRIVATE.resolve()):
        if (candidate / "include/laszip/laszip_api.h").exists():
            return candidate
    return None


def install() -> None:
    if prefix():
        return
    cause = "there is no LASzip, and no micromamba to fetch it"
    if shutil.which("micromamba"):
        create = ["micromamba", "create", "-y", "-c", "conda-forge", "--no-deps"]
        done = subprocess.run([*create, "-p", str(PRIVATE.resolve()), "laszip"], text=True,
                              capture_output=True)
        cause = f"micromamba could not fetch LASzip:\n{done.stderr.strip()}"
    if not prefix():
        print(f"LAZ is off (see docs/install.md): {cause}", file=sys.stderr)


def flags() -> tuple[str, str]:
    """Compiler and linker flags; empty without LASzip."""
    found = prefix()
    if not found:
        return "", ""
    if found == Path("/usr"):
        return "-DOFLY_HAVE_LASZIP", "-llaszip"
    return (
        f"-DOFLY_HAVE_LASZIP -isystem {found}/include",
        f"-L{found}/lib -Wl,-rpath,{found}/lib -llaszip",
    )


def is_private() -> bool:
    return prefix() == PRIVATE.resolve()


def private_library() -> Path:
    """By the name that programs load it by."""
    return next(PRIVATE.glob("lib/liblaszip.so.?"))


def installed_libs(folder_now: str, folder_then: str) -> str:
    """Linker flags for what is installed, given where a private copy is now and when it runs."""
    if not is_private():
        return flags()[1]
    return f"{folder_now}/{private_library().name} -Wl,-rpath,{folder_then}"


def private_files() -> dict[str, Path]:
    """What an install must carry, by its place under the prefix."""
    if not is_private():
        return {}
    record = json.loads(next(PRIVATE.glob("conda-meta/laszip-*.json")).read_text())
    licenses = list(Path(record["extracted_package_dir"]).glob("info/licenses/*"))
    if not licenses:
        sys.exit(f"LASzip's license has left micromamba's cache: remove {PRIVATE} and run "
                 "./configure.py --bootstrap")
    return {f"lib/octofly/{private_library().name}": private_library(),
            **{f"share/doc/octofly/laszip-{record['version']}/{p.name}": p for p in licenses}}
