"""Packs an install into build/octofly_VERSION_ARCH.deb, for the distribution that built it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools import install, manual

FONT = "fonts-dejavu-core"  # Any other would change the pixels of overlays and credits.
RECOMMENDS = "ca-certificates, ffmpeg, libgl1-mesa-dri"


def output_of(*command: str, folder: Path = Path()) -> str:
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def linked_packages(work: Path, binaries: list[Path]) -> list[str]:
    (work / "debian").mkdir()
    (work / "debian/control").write_text("Source: octofly\n")  # It will not run without one.
    found = output_of("dpkg-shlibdeps", "-O", "--ignore-missing-info", "--warnings=0",
                      *map(str, binaries), folder=work)
    return found.partition("=")[2].split(", ")


def loaded_packages(program: Path) -> list[str]:
    """Those of the libraries that the program names but does not link: it loads them when asked."""
    named = set(re.findall(rb"\0(lib[\w.+-]+\.so\.\d+)(?=\0)", program.read_bytes()))
    linked = output_of("objdump", "-p", str(program))
    found = []
    for library in (name.decode() for name in named if name.decode() not in linked):
        owners = subprocess.run(["dpkg-query", "-S", f"*/{library}"], capture_output=True,
                                text=True)
        if owners.returncode:
            sys.exit(f"no installed package has {library}, so the package cannot depend on it")
        found.append(owners.stdout.partition(":")[0])
    return found


def main() -> None:
    if not shutil.which("dpkg-shlibdeps"):
        sys.exit("missing: dpkg-shlibdeps (Debian package dpkg-dev)")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        tree = work / "tree"
        root = install.install(Path("/usr"), str(tree))
        program = root / "bin/octofly"
        binaries = [program, root / "lib" / install.SONAME]
        subprocess.check_call(["strip", "--strip-unneeded", *binaries, root / "lib/liboctofly.a"])
        subprocess.check_call(["gzip", "-9n", root / "share/man/man1/octofly.1"])
        (tree / "DEBIAN").mkdir()
        depends = linked_packages(work, binaries + list(root.glob("lib/octofly/*")))
        fields = {
            "Package": "octofly",
            "Version": manual.version_of(str(program)),
            "Architecture": output_of("dpkg", "--print-architecture"),
            "Maintainer": os.environ.get("DEBEMAIL", "octofly"),
            "Installed-Size": output_of("du", "-sk", str(root)).split()[0],
            "Depends": ", ".join(sorted([*depends, *loaded_packages(program), FONT])),
            "Recommends": RECOMMENDS,
            "Section": "graphics",
            "Priority": "optional",
            "Description": f"{install.SUMMARY}\n The program, its C library and headers.",
        }
        (tree / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in fields.items()))
        (tree / "DEBIAN/triggers").write_text("activate-noawait ldconfig\n")
        package = Path("build/{Package}_{Version}_{Architecture}.deb".format(**fields))
        subprocess.check_call(["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", tree,
                               f"{package}.part"], stdout=subprocess.DEVNULL)
        print(Path(f"{package}.part").replace(package))


if __name__ == "__main__":
    main()
