"""Writes build.ninja, which is the same on every machine, and build/local.ninja, which is not."""

import os
import platform
import re
import shlex
import subprocess
from pathlib import Path

from tools import install, laszip, packages

VARIANTS = {
    "build": "-O3 -g -fPIC -fvisibility=hidden",
    "build/sanitize": "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all",
}
KERNELS = "src/draw/simd/"
REPORT_PAGE = "src/study/report/page.c"
KERNEL_LANES = {"base": 4, "avx2": 8, "avx512": 16}
X86_FLAGS = {
    "avx2": "-mavx2",
    "avx512": "-mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512",
}
# Clang 14 warns of variables that only clean up, and of `{0}` within a struct.
CLANG_FLAGS = "-Wno-unused-variable -Wno-missing-field-initializers"
# What tests/fuzz/sandbox.c stands in for.
WRAPPED = ("open fopen stat g_file_test g_dir_open ofly_remote_open ofly_library_function "
           "XXH3_64bits")
SANDBOX_FLAGS = " ".join(f"-Wl,--wrap={name}" for name in WRAPPED.split())
GATE_VARIANTS = "bench/gate/variants.c"

PREAMBLE = """\
# Written by configure.py.
builddir = build
include build/local.ninja
common = -Wall -Wextra -Werror -ffp-contract=off -fno-math-errno -D_GNU_SOURCE -Isrc -Iinclude

rule configure
  command = $configure
  generator = 1
  restat = 1
rule cc
  command = $cc -std=gnu11 $common $variant $extra $cflags -MMD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = compile $out
rule cxx
  command = $cxx -std=gnu++17 $common $variant $extra $cflags -MMD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = compile $out
rule archive
  command = rm -f $out && ar qcs $out $in
  description = archive $out
rule link
  command = $cxx $variant $in -Wl,--as-needed $libs $laszip $extra -o $out
  description = link $out
# One object, with all but the API made local. C++'s unique symbols must be made weak first.
rule public_archive
  command = ld -r -S --force-group-allocation $in -o $out.o $
    && objcopy -w -W '_Z*' $out.o && objcopy -w -G 'ofly_flight_*' $out.o $
    && rm -f $out && ar qcs $out $out.o && rm $out.o
  description = archive $out
rule tidy
  command = clang-tidy --quiet $in -- $standard $common $extra $cflags 2>/dev/null && touch $out
  description = clang-tidy $in
rule task
  command = python3 -m $arguments
  description = $out
  pool = console
"""


def find(*patterns: str) -> list[str]:
    return sorted(str(path) for pattern in patterns for path in Path().glob(pattern))


def unit_tests() -> list[str]:
    return find("tests/unit/test_*.c")


def program_path(folder: str, source: str) -> str:
    return f"{folder}/{Path(source).with_suffix('')}"


def listing(macro: str, names: list[str]) -> str:
    return f"'-D{macro}={' '.join(f'X({name})' for name in names)}'"


def builds_of(source: str) -> dict[str, str]:
    """The extra flags for each object that a source compiles to, by object suffix."""
    if source.startswith(KERNELS):
        return {
            f".{isa}": f"-DISA={isa} -DLANES={lanes} ${isa}_flags"
            for isa, lanes in KERNEL_LANES.items()
        }
    if source == "src/formats/registry.c":
        formats = [Path(path).parent.name for path in find("src/formats/*/format.c")]
        return {"": listing("OFLY_FORMATS", formats)}
    if source == REPORT_PAGE:
        return {"": f"""'-DOFLY_CHART_JS="{packages.CHART_JS}"'"""}
    if source == "src/cli/main.c":
        commands = [Path(path).stem for path in find("src/cli/commands/*.c")]
        return {"": listing("OFLY_COMMANDS", commands)}
    return {"": ""}


def inputs_of(source: str) -> list[str]:
    """With the files that it embeds, which the compiler does not report."""
    if source == REPORT_PAGE:
        return [source, "|", packages.CHART_JS, *find("src/study/report/page/*")]
    return [source]


def edge(output: str, rule: str, inputs: list[str], **variables: str) -> str:
    lines = [f"build {output}: {rule} " + " $\n    ".join(inputs)]
    lines += [f"  {name} = {value}" for name, value in variables.items() if value]
    return "\n".join(lines)


def variant_edges(folder: str) -> list[str]:
    edges: list[str] = []

    def compiled(sources: list[str]) -> list[str]:
        objects = []
        for source in sources:
            for suffix, extra in builds_of(source).items():
                objects.append(f"{folder}/obj/{source}{suffix}.o")
                rule = "cc" if source.endswith(".c") else "cxx"
                inputs = inputs_of(source)
                edges.append(edge(objects[-1], rule, inputs, variant=flags, extra=extra))
        return objects

    def link(output: str, objects: list[str], extra: str = "") -> str:
        edges.append(edge(output, "link", [*objects, archive], variant=flags, extra=extra))
        return output

    flags = f"${Path(folder).name}_flags"
    edges.append(f"{flags[1:]} = {VARIANTS[folder]}")
    archive = f"{folder}/obj/internal.a"
    cli = find("src/cli/**/*.c")
    library = [source for source in find("src/**/*.c", "src/**/*.cpp") if source not in cli]
    edges.append(edge(archive, "archive", compiled(library)))
    programs = [link(f"{folder}/octofly", compiled(cli))]
    support = [*compiled(find("tests/unit/support/*.c")), f"{folder}/obj/src/cli/leaks.c.o"]
    for test in unit_tests():
        programs.append(link(program_path(folder, test), compiled([test]) + support, "-lcmocka"))
    replay = compiled(find("tests/fuzz/*.c"))
    programs.append(link(f"{folder}/tests/fuzz/replay", replay, SANDBOX_FLAGS))
    if folder == "build":
        programs += [link(program_path(folder, s), compiled([s])) for s in find("bench/*.c")]
    edges.append(edge(f"{folder}/all", "phony", programs))
    return edges


def public_edges() -> list[str]:
    """The libraries, and what is linked again so that it runs without the checkout."""
    def inputs(pattern: str) -> list[str]:
        return [*(f"build/obj/{source}.o" for source in find(pattern)), "build/obj/internal.a"]

    api, cli = inputs("src/api/*.c"), inputs("src/cli/**/*.c")
    shared = f"-shared -Wl,-z,defs,-soname,{install.SONAME},--version-script=tools/exports.map"
    linked = {"variant": "$build_flags", "laszip": "$installed_laszip"}
    installed = [f"{install.BUILT}/octofly", f"{install.BUILT}/{install.SONAME}"]
    needs = [*installed, "build/liboctofly.a"]
    return [edge("build/liboctofly.a", "public_archive", api),
            edge(f"build/{install.SONAME}", "link", api, variant="$build_flags", extra=shared),
            edge(installed[0], "link", cli, **linked),
            edge(installed[1], "link", api, **linked, extra=shared),
            edge("install", "task", needs, arguments="tools.install $prefix"),
            edge("deb", "task", needs, arguments="tools.deb")]


def built_by_other_tools() -> list[tuple[str, str]]:
    """Each source with its extra flags, once for each way in which it is compiled."""
    variants = sorted(set(re.findall(r"VARIANT_\w\w+", Path(GATE_VARIANTS).read_text())))
    return [*((source, "") for source in find("examples/*.c", "tests/races/*.c")),
            *((GATE_VARIANTS, f"-D{variant} -DAMOUNT=1") for variant in variants)]


def tidy_edges() -> list[str]:
    edges, stamps = [], []
    tests = "tests/unit/**/*.c", "tests/fuzz/*.c"
    for source in find("src/**/*.c", "src/**/*.cpp", *tests, "bench/*.c"):
        suffix, extra = next(iter(builds_of(source).items()))
        stamps.append(f"build/tidy/{source}.ok")
        # The object stands in for the headers that the source includes.
        inputs = [f"{source} | .clang-tidy build/obj/{source}{suffix}.o"]
        standard = "-std=gnu11" if source.endswith(".c") else "-std=gnu++17"
        edges.append(edge(stamps[-1], "tidy", inputs, standard=standard, extra=extra))
    for source, extra in built_by_other_tools():
        stamps.append(f"build/tidy/{source}{extra.partition(' ')[0]}.ok")
        inputs = [f"{source} | .clang-tidy build/obj/internal.a"]
        edges.append(edge(stamps[-1], "tidy", inputs, standard="-std=gnu11", extra=extra))
    return [*edges, edge("tidy", "phony", stamps)]


def task_edges() -> list[str]:
    tasks = {"gate": "tools.self_gate build/octofly",
             "accept-gate": "tools.self_gate build/octofly --accept", "fuzz": "tools.fuzz",
             "races": "tools.races"}
    return [edge(name, "task", ["build/octofly"], arguments=words) for name, words in tasks.items()]


def portable() -> str:
    edges = [PREAMBLE, edge("build.ninja", "configure", ["configure.py", *find("tools/*.py")])]
    for folder in VARIANTS:
        edges += variant_edges(folder)
    default = f"default build/octofly build/liboctofly.a build/{install.SONAME}"
    return "\n".join([*edges, *public_edges(), *tidy_edges(), *task_edges(), default, ""])


def quoted(*words: str) -> str:
    return shlex.join(words).replace("$", "$$")


def local(prefix: Path) -> str:
    laszip_cflags, laszip_libs = laszip.flags()
    includes = " ".join(f"-isystem {flag[2:]}"
                        for flag in packages.pkg_config("--cflags-only-I").split())
    cc = os.environ.get("CC", "cc")
    lenient = CLANG_FLAGS if "clang" in subprocess.getoutput(f"{cc} --version") else ""
    given = [f"{name}={os.environ[name]}" for name in ("CC", "CXX", "CFLAGS", "LDFLAGS")
             if name in os.environ]
    variables = {
        "cc": cc,
        "cxx": os.environ.get("CXX", "c++"),
        "cflags": f"{includes} {lenient} {laszip_cflags} {os.environ.get('CFLAGS', '')}",
        "libs": f"{packages.link_flags()} {os.environ.get('LDFLAGS', '')}",
        "laszip": laszip_libs,
        "installed_laszip": laszip.installed_libs(f"{laszip.PRIVATE}/lib",
                                                  quoted("$ORIGIN/../lib/octofly")),
        "prefix": quoted(str(prefix)),
        "configure": quoted("env", *given, "./configure.py", f"--prefix={prefix}"),
    }
    if platform.machine() == "x86_64":
        variables.update({f"{isa}_flags": flags for isa, flags in X86_FLAGS.items()})
    return "".join(f"{name} = {value}\n" for name, value in variables.items())


def update(path: Path, text: str) -> bool:
    current = path.exists() and path.read_text() == text
    if not current:
        path.write_text(text)
    return current


def write(prefix: Path) -> bool:
    """Returns whether build.ninja was already current."""
    Path("build").mkdir(exist_ok=True)
    update(Path("build/local.ninja"), local(prefix))
    return update(Path("build.ninja"), portable())
