"""The main job, outside the checkout: from the packages, and from projects that embed Weft."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import mariadb, postgres
from harness.installing import cached, is_sanitized
from harness.paths import BUILD, CLIENTS_PYTHON, LIBRARY, ROOT, WEFT
from harness.process import attach, run, weft

pytestmark = pytest.mark.skipif(is_sanitized(), reason="a sanitized build is not for installing")

QUERY = """
    SELECT st.city, sum(s.quantity * k.price) AS revenue
    FROM shop.stores st JOIN files.sales s ON s.store = st.id JOIN pg.prices k USING (sku)
    GROUP BY st.city ORDER BY revenue DESC, city"""


@dataclass
class Job:
    folder: Path
    sources: dict[str, str]
    answer: str

    def check_program(self, *command: str | Path) -> None:
        assert run(*command, *attach(**self.sources), "-c", QUERY, cwd=self.folder).checked() == self.answer

    def check_example(self, build: Path) -> None:
        sources = [word for source in self.sources.items() for word in source]
        assert run(build / "embed", QUERY, *sources, cwd=self.folder).checked() == self.answer
        failed = run(build / "embed", "SELECT nope")
        assert (failed.status, failed.err.split(":")[0]) == (1, "error[unknown-column]")


@pytest.fixture(scope="module")
def job(server: postgres.Database, tmp_path_factory: pytest.TempPathFactory) -> Job:
    folder = tmp_path_factory.mktemp("job")
    for name in ["shop.db", "sales.csv"]:
        shutil.copy(ROOT / "examples" / name, folder)
    database = server.create("installed")
    database.execute("CREATE TABLE prices (sku text, price numeric(6, 2));"
                     "INSERT INTO prices VALUES ('KETTLE-1', 49.50), ('MUG-4', 8.25)")
    sources = {"shop": "sqlite:shop.db", "files": ".", "pg": database.url}
    answer = weft(QUERY, *attach(**sources), cwd=folder)
    assert len(answer.rows()) > 1
    return Job(folder, sources, answer.out)


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages")
    run(sys.executable, ROOT / "cmake/package.py", BUILD, folder, timeout=600).checked()
    return folder


@pytest.fixture(scope="module")
def unpacked(packages: Path) -> Path:
    """The archive."""
    (packages / "moved").mkdir()
    run("tar", "-xf", *packages.glob("*.tar.gz"), "-C", packages / "moved", "--strip-components=1").checked()
    return packages / "moved"


def configure_example(folder: Path, *options: str) -> Path:
    shutil.copytree(ROOT / "examples/embed", folder / "embed")
    run("cmake", "-S", folder / "embed", "-B", folder / "build", "-G", "Unix Makefiles", *options).checked()
    return folder / "build"


def build_example(build: Path) -> None:
    run("cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0))), timeout=3600).checked()


def test_the_library_exports_only_its_interface() -> None:
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", LIBRARY).checked().splitlines()
    assert {"AdbcDriverInit", "weft::Engine::cancel()", "typeinfo for weft::Error"} <= set(symbols)
    public = re.compile(r"Adbc\w+Init$|weft::(Engine|Error)::|.* for weft::Error$")
    assert [symbol for symbol in symbols if not public.match(symbol)] == []
    assert "soname: [libweft.so.0]" in run("readelf", "--dynamic", LIBRARY).checked()
    assert "libweft" not in run("readelf", "--dynamic", WEFT).checked()


def test_deb(packages: Path, job: Job, tmp_path: Path) -> None:
    [deb] = packages.glob("*.deb")
    run("dpkg-deb", "--extract", deb, tmp_path).checked()
    job.check_program(tmp_path / "usr/bin/weft")
    assert run("dpkg-deb", "--field", deb, "Version").checked().strip() in run(WEFT, "--version").checked()
    assert "Inst weft " in run("apt-get", "--simulate", "--reinstall", "install", deb).checked()
    depends = {each.split()[0] for each in run("dpkg-deb", "--field", deb, "Depends").checked().split(",")}
    named = {package for path in (ROOT / "src").rglob("*.?pp")
             for package in re.findall(r'SharedLibrary \w+\{"[^"]+", "([^"]+)"\}', path.read_text())}
    assert {"libpq5", "libcurl4"} <= named and named | {"libc6", "libsqlite3-0", "tzdata"} <= depends
    assert (tmp_path / "usr/share/man/man1/weft.1.gz").exists()
    assert (tmp_path / "usr/share/bash-completion/completions/weft").exists()
    assert not any(package.endswith("-dev") for package in depends)
    assert ".debug_" not in run("readelf", "--sections", tmp_path / "usr/bin/weft", tmp_path / "usr/lib/libweft.so").out
    assert {"libpg-query", "re2"} <= {path.name for path in (tmp_path / "usr/share/doc/weft/licences").iterdir()}


def bare_root(*shown: Path) -> list[str | Path]:
    """A command's prefix, for a root that has only glibc and these folders. Empty where namespaces are not allowed."""
    glibc = [path for path in run("dpkg", "--listfiles", "libc6").checked().splitlines() if Path(path).is_file()]
    prefix: list[str | Path] = ["bwrap", "--proc", "/proc", "--dev", "/dev"]
    prefix += [word for path in [*glibc, *shown] for word in ("--ro-bind", path, path)]
    return prefix if run("bwrap", "--ro-bind", "/", "/", "--proc", "/proc", "true").status == 0 else []


def test_archive_needs_only_glibc(unpacked: Path, job: Job, my_server: mariadb.Database,
                                  monkeypatch: pytest.MonkeyPatch) -> None:
    command = [*bare_root(unpacked, job.folder), unpacked / "bin/weft"]
    job.check_program(*command)

    # This user's way of logging in is a plugin of the client library.
    my_server.execute("INSTALL SONAME 'auth_ed25519'")
    my_server.execute("CREATE USER bundled@'127.0.0.1' IDENTIFIED VIA ed25519 USING PASSWORD('bundled-word')")
    address = f"mysql://bundled:bundled-word@127.0.0.1:{my_server.port}/information_schema"
    monkeypatch.setenv("LD_DEBUG", "libs")
    script = """SET timezone = 'Europe/Oslo';
                SELECT timestamptz '2031-07-01Z', (SELECT count(*) > 0 FROM my.engines), count(*) FROM pg.prices"""
    traced = run(*command, *attach(my=address, pg=job.sources["pg"]), "-c", script, cwd=job.folder)
    monkeypatch.delenv("LD_DEBUG")
    assert traced.rows() == [["2031-07-01 02:00:00+02", "t", "2"]]
    own_trace = traced.err[traced.err.index(f"{unpacked}/bin/"):]
    loaded = [Path(path).resolve() for path in re.findall(r"calling init: (.*)", own_trace)]
    glibc = {Path(path).resolve() for path in run("dpkg", "--listfiles", "libc6").checked().splitlines()}
    assert {"libpq.so.5", "client_ed25519.so"} <= {path.name for path in loaded}
    assert [path for path in loaded if not path.is_relative_to(unpacked) and path not in glibc] == []


def test_each_library_of_the_archive_finds_its_own(unpacked: Path) -> None:
    libraries = list(unpacked.glob("lib/**/*.so*"))
    found = set(re.findall(r"=> (/\S+|not found)", run("ldd", *libraries).checked()))
    glibc = set(run("dpkg", "--listfiles", "libc6").checked().splitlines())
    assert {"libcurl.so.4", "libxml2.so.2"} <= {path.name for path in libraries}
    assert [path for path in found if not path.startswith(str(unpacked)) and path not in glibc] == []
    assert {"curl", "tzdata"} <= {path.name for path in (unpacked / "share/doc/weft/licences").iterdir()}


def test_driver_of_the_archive(unpacked: Path, job: Job, monkeypatch: pytest.MonkeyPatch) -> None:
    if not CLIENTS_PYTHON.exists():
        pytest.skip("the ADBC driver manager is not installed")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(unpacked / "lib"))
    options = {f"weft.attach.{name}": address for name, address in job.sources.items()}
    assert run(CLIENTS_PYTHON, "-I", "-c", f"""if True:
        from adbc_driver_manager import dbapi
        with dbapi.connect(driver="weft", db_kwargs={options!r}) as connection, connection.cursor() as cursor:
            cursor.execute({QUERY!r})
            print(cursor.fetch_df().to_csv(index=False), end="")""", cwd=job.folder).checked() == job.answer


def test_find_package(job: Job, tmp_path: Path) -> None:
    run("cmake", "--install", BUILD, "--component", "Unspecified", "--prefix", tmp_path / "first").checked()
    prefix = (tmp_path / "first").rename(tmp_path / "prefix")
    job.check_program(prefix / "bin/weft")
    build = configure_example(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    build_example(build)
    job.check_example(build)


def test_fetch_content(job: Job, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    origin = tmp_path / "origin"  # with what is not yet committed
    shutil.copytree(ROOT, origin, ignore=lambda folder, _: ["build", ".git"] if Path(folder) == ROOT else [])
    for step in [["init"], ["add", "."], ["-c", "user.name=Weft", "-c", "user.email=", "commit", "-m", "All"]]:
        run("git", "-c", "commit.gpgsign=false", *step, cwd=origin).checked()
    inherited = ["CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_SHARED_LINKER_FLAGS", "WEFT_WERROR"]
    build = configure_example(tmp_path, f"-DWEFT_URL={origin.as_uri()}",
                              *(f"-D{name}={cached(name)}" for name in inherited))
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    assert "-O2" not in (build / "CMakeFiles/embed.dir/flags.make").read_text()
    assert "-O2" in (build / "_deps/weft-build/CMakeFiles/weft_exec.dir/flags.make").read_text()

    # ccache has every object already, if they are compiled at the same place among the sources as ./dev does it.
    source, objects = build / "_deps/weft-src", build / "_deps/weft-build"
    (source / "build").mkdir()
    objects.symlink_to(objects.rename(source / "build/release"))
    settings = {"BASEDIR": str(build), "NOHASHDIR": "1", "SLOPPINESS": "pch_defines,time_macros,locale",
                "INODECACHE": "1"}
    for name, value in settings.items():
        monkeypatch.setenv(f"CCACHE_{name}", value)
    build_example(build)
    job.check_example(build)
    assert not (objects / "weft").exists()
