"""The help, the manual page, and the completions for other shells."""

import re
from pathlib import Path

import pytest

from harness.paths import BUILD, WEFT
from harness.process import run
from harness.terminal import Terminal, control

SHARE = BUILD / "share"
STARTS = {
    "bash": ["bash", "--norc", "--noprofile"],
    "zsh": ["zsh", "--no-rcs"],
}
LOADS = {
    "bash": f"source '{SHARE}/bash-completion/completions/weft'",
    "zsh": f"fpath+='{SHARE}/zsh/vendor-completions'; autoload compinit; compinit -u; bindkey -e",
}
CASES = [
    ("weft ser", "weft serve"),
    ("weft scr", "weft script.sql"),
    ("weft --no-push", "weft --no-pushdown"),
    ("weft serve --tls-c", "weft serve --tls-cert"),
    ("weft --format mark", "weft --format markdown"),
    ("weft --lang=al", "weft --lang=algebra"),
    ("weft --catalog scr", "weft --catalog script.sql"),
    ("weft -C s", "weft -C sub"),
    ("weft --attach x=scr", "weft --attach x=script.sql"),
]


@pytest.fixture
def home(tmp_path: Path) -> Path:
    (tmp_path / "script.sql").touch()
    (tmp_path / "sub").mkdir()
    return tmp_path


def options_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))


def test_help_has_subcommands_and_groups() -> None:
    text = run(WEFT, "--help").checked()
    assert re.findall(r"^  weft ([a-z-]+) ", text, re.MULTILINE) == [
        "serve", "check", "explain", "check-layout", "trino-catalogs"]
    assert "\nSources:\n  --attach NAME=URL " in text and max(map(len, text.splitlines())) <= 100


def test_manual_page_renders_without_warnings() -> None:
    page = run("env", "LC_ALL=C.UTF-8", "MANWIDTH=80", "man", "--warnings=w", "-l", SHARE / "man/man1/weft.1")
    assert page.err == "" and options_in(page.checked()) == options_in(run(WEFT, "--help").checked())
    assert "\\attach NAME URL" in page.out and "FROM 'orders.csv'" in " ".join(page.out.split())


@pytest.mark.parametrize("name", STARTS)
def test_completion_on_a_terminal(home: Path, name: str) -> None:
    with Terminal(home, *STARTS[name], columns=200, PS1="ready> ") as terminal:
        terminal.see_last("ready>")
        terminal.press(f"{LOADS[name]}; echo loaded$?\r")
        terminal.see_last("loaded0", "ready>")
        for typed, completed in CASES:
            terminal.press(control("u") + typed + "\t")
            terminal.wait(lambda: terminal.line().rstrip("/=") == f"ready> {completed}")


def test_completion_in_fish(home: Path) -> None:
    script = f"source '{SHARE}/fish/vendor_completions.d/weft.fish'\n"
    script += "for line in $argv; complete -C $line | head -1; end"
    result = run("env", f"HOME={home}", "fish", "--no-config", "-c", script, *(typed for typed, _ in CASES), cwd=home)
    assert [line.split("\t")[0].rstrip("/") for line in result.checked().splitlines()] == [
        completed.split()[-1] for _, completed in CASES]


def test_unknown_shell() -> None:
    result = run(WEFT, "--completions", "csh")
    assert result.status == 2 and "bash, zsh and fish" in result.err
