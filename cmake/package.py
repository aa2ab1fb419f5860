"""Makes a .deb, and an archive that carries its libraries, from a build that Ninja made on Debian.

No library is listed here. Those that are linked come from the loader, those that are loaded on first use from the
names in the program, and those that are compiled in from the files that the build read.
"""

import argparse
import hashlib
import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

SUMMARY = """federated query engine for SQL, SPARQL and relational algebra
 Weft answers one query across databases, files, HTTP APIs and RDF sources,
 where the data lies. This package has the program, the C++ library and its
 headers, and the ADBC driver."""
GLIBC = "libc6"
PRIVATE = Path("lib/weft")  # in the archive, out of the way of a linker's search


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(command, errors="replace", cwd=cwd, env=os.environ | {"LC_ALL": "C"})


def cached(build: Path, variable: str) -> str:
    return str(re.findall(rf"^{variable}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)[0])


def owners(paths: Iterable[Path]) -> dict[Path, str]:
    """The package of each file that has one. It may know a file of /usr/lib by its path in /lib."""
    listed = {}
    for listing in Path("/var/lib/dpkg/info").glob("*.list"):
        for name in listing.read_text(errors="replace").splitlines():
            listed[name.removeprefix("/usr")] = listing.stem.split(":")[0]
    return {path: listed[name] for path in paths if (name := str(path.resolve()).removeprefix("/usr")) in listed}


def linked_libraries(binary: Path) -> dict[str, Path]:
    """With those that they link in turn."""
    found = dict(re.findall(r"^\s*(\S+) => (.*?)(?: \(0x\w+\))?$", output_of("ldd", binary), re.M))
    if missing := [name for name, path in found.items() if path == "not found"]:
        raise SystemExit(f"{binary} needs {', '.join(missing)}, which the loader does not find")
    return {name: Path(path) for name, path in found.items()}


def loaded_libraries(program: Path) -> dict[str, Path]:
    """Those that the program opens on first use. Each is a file name among its constants."""
    constants = output_of("readelf", "--string-dump=.rodata", "--wide", program)
    folder = linked_libraries(program)["libc.so.6"].parent
    libraries = {name: folder / name for name in re.findall(r"\b(lib[\w.+-]+\.so\.\d+)$", constants, re.M)}
    if missing := [name for name, path in libraries.items() if not path.exists()]:
        raise SystemExit(f"{program} loads {', '.join(missing)}, which {folder} does not have")
    return libraries


def compiled_in(build: Path) -> set[str]:
    """The packages whose headers, archives and scripts went into the program and the library."""
    inputs = output_of("ninja", "-C", build, "-t", "inputs", "weft", "weft_library").splitlines()
    units = [name for name in inputs if name.endswith(".o")]
    headers = output_of("ninja", "-C", build, "-t", "deps", *units).splitlines()
    paths = {build / name for name in {line.strip() for line in inputs + headers}}
    return set(owners(path for path in paths if path.is_file() and ".so" not in path.suffixes).values())


def write_licences(packages: set[str], folder: Path) -> None:
    """One file for each source package, and the full texts that those refer to."""
    folder.mkdir(parents=True)
    for line in output_of("dpkg-query", "--show", "--showformat=${Package} ${source:Package} ${source:Version}\n",
                          *packages).splitlines():
        package, source, version = line.split()
        terms = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / source).write_bytes(f"From Debian's source package {source} {version}\n\n".encode() + terms)
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")


def install(build: Path, prefix: Path) -> list[Path]:
    """Returns the program and the library."""
    # Naming the one component spares the list of files that a real installation has left in the build.
    output_of("cmake", "--install", build, "--component", "Unspecified", "--prefix", prefix, "--strip")
    return [prefix / "bin/weft", next(prefix.glob("lib/**/libweft.so")).resolve()]


def dependencies(binaries: list[Path], loaded: dict[str, Path], work: Path) -> list[str]:
    (work / "debian").mkdir()
    (work / "debian/control").write_text("Source: weft\n\nPackage: weft\nArchitecture: any\n")
    linked = output_of("dpkg-shlibdeps", "--warnings=0", "-O", *binaries, cwd=work).strip().split("=", 1)[1].split(", ")
    others = {*owners(loaded.values()).values(), "tzdata"} - {each.split()[0] for each in linked}
    return sorted([*linked, *others])


def make_deb(build: Path, work: Path, out: Path, loaded: dict[str, Path], embedded: set[str]) -> Path:
    root, control = work / "root", work / "root/DEBIAN"
    control.mkdir(parents=True)
    binaries = install(build, root / "usr")
    write_licences(embedded, root / "usr/share/doc/weft/licences")
    for page in root.glob("usr/share/man/man*/*"):
        output_of("gzip", "-9n", page)
    files = sorted(path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    version, architecture = cached(build, "CMAKE_PROJECT_VERSION"), output_of("dpkg", "--print-architecture").strip()
    fields = {
        "Package": "weft",
        "Version": version,
        "Architecture": architecture,
        "Maintainer": "The Weft project",
        "Section": "database",
        "Priority": "optional",
        "Installed-Size": str(sum(-(-path.stat().st_size // 1024) for path in files)),
        "Depends": ", ".join(dependencies(binaries, loaded, work)),
        "Recommends": "ca-certificates",
        "Description": SUMMARY,
    }
    (control / "control").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    (control / "md5sums").write_text(
        "".join(f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(root)}\n" for path in files))
    (control / "shlibs").write_text(f"libweft {version.split('.')[0]} weft (>= {version})\n")
    (control / "triggers").write_text("activate-noawait ldconfig\n")
    target = out / f"weft_{version}_{architecture}.deb"
    output_of("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, target)
    return target


def search_in(binary: Path, folder: Path) -> None:
    """As RPATH, which unlike RUNPATH comes before LD_LIBRARY_PATH."""
    output_of("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)


def make_archive(build: Path, work: Path, out: Path, loaded: dict[str, Path], embedded: set[str]) -> Path:
    root = work / f"weft-{cached(build, 'CMAKE_PROJECT_VERSION')}-linux-{platform.machine()}"
    binaries = install(build, root)
    plugins = sorted(loaded["libmariadb.so.3"].parent.glob("libmariadb3/plugin/*.so"))
    libraries = dict(loaded)
    for binary in [*binaries, *loaded.values(), *plugins]:
        libraries |= linked_libraries(binary)
    libraries |= {f"mariadb-plugins/{plugin.name}": plugin for plugin in plugins}
    packages = owners(libraries.values())
    for name, path in libraries.items():
        if packages[path] != GLIBC:
            (root / PRIVATE / name).parent.mkdir(exist_ok=True)
            binaries.append(Path(shutil.copy(path, root / PRIVATE / name)))
    for binary in binaries:
        search_in(binary, root / PRIVATE)
    shutil.copytree("/usr/share/zoneinfo", root / PRIVATE / "zoneinfo", symlinks=True,
                    ignore=shutil.ignore_patterns("localtime", "posix", "right"))
    write_licences({*embedded, *packages.values(), "tzdata"}, root / "share/doc/weft/licences")
    target = out / f"{root.name}.tar.gz"
    output_of("tar", "--create", "--gzip", "--sort=name", "--owner=0", "--group=0", "--numeric-owner", "--file", target,
              "--directory", work, root.name)
    return target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    build, out = arguments.build.resolve(), arguments.out
    if not shutil.which("dpkg-deb"):
        raise SystemExit("Packages are made on Debian. Elsewhere, use cmake --install.")
    os.umask(0o022)
    out.mkdir(parents=True, exist_ok=True)
    loaded, embedded = loaded_libraries(build / "weft"), compiled_in(build)
    for make in (make_deb, make_archive):
        with tempfile.TemporaryDirectory() as work:
            print(make(build, Path(work), out, loaded, embedded))


if __name__ == "__main__":
    main()
