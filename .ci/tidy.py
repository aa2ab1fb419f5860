"""Runs clang-tidy on every translation unit, in parallel, and remembers by content which ones were clean."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy"


def fingerprint(unit: dict[str, str], settings: bytes) -> str:
    """Covers the command and every file that it reads, wherever the checkout is."""
    command = shlex.split(unit["command"])
    del command[command.index("-o"):command.index("-o") + 2]
    rule = subprocess.check_output([*command, "-M"], cwd=unit["directory"], text=True)
    digest = hashlib.sha256(settings + " ".join(command).replace(str(ROOT), "").encode())
    for path in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(Path(unit["directory"], path).read_bytes())
    return digest.hexdigest()


def main(build: Path, cache: Path) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output([TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()

    def is_clean(unit: dict[str, str]) -> bool:
        stamp = cache / fingerprint(unit, settings)
        if stamp.exists():
            return True
        result = subprocess.run([TIDY, "--quiet", "-p", str(build), unit["file"]], capture_output=True, text=True)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(is_clean, json.loads((build / "compile_commands.json").read_text())))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files are clean")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
