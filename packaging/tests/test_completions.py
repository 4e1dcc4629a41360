"""Types at real shells, through a terminal, and sees what Tab makes of it."""

import os
import pty
import select
import subprocess
import time

import pytest
from support import KINEGRAPH, tool

# The lines of docs/installation.md.
SHELLS = {
    "bash": (["--norc"], 'eval "$(kinegraph completions bash)"'),
    "zsh": (["--no-rcs"], "autoload -U compinit && compinit -u; source <(kinegraph completions zsh)"),
    "fish": (["--no-config"], "kinegraph completions fish | source"),
}
COMPLETED = {
    "gen\t": ["generate"],
    "generate wave --save-g\t": ["generate", "wave", "--save-graph"],
    "generate wave --character my\t": ["generate", "wave", "--character", "my hero.glb"],
    "run sho\t": ["run", "shot.toml"],
    "run shot.toml --wa\t": ["run", "shot.toml", "--watch"],
    "inspect my\t": ["inspect", "my hero.glb"],
    "nodes Reta\t": ["nodes", "Retarget"],
    "completions fi\t": ["completions", "fish"],
}
# It stands in for the program, and records the arguments that the shell ends up giving it.
RECORDER = """#!/bin/sh
[ "$*" != "completions $SHELL_NAME" ] || [ -e loaded ] || { : >loaded; exec "$KINEGRAPH" "$@"; }
printf '%s\\n' "$@" >partial && mv partial typed
"""


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_values_and_files(shell, tmp_path):
    options, load = SHELLS[shell]
    command = [tool(shell, f"apt-get install {shell}"), *options, "-i"]
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "kinegraph").write_text(RECORDER)
    (tmp_path / "bin" / "kinegraph").chmod(0o755)
    for name in ("shot.toml", "my hero.glb"):
        (tmp_path / name).touch()
    environment = {"HOME": tmp_path, "PATH": f"{tmp_path}/bin:/usr/bin:/bin", "TERM": "vt100", "LANG": "C.UTF-8"}
    environment |= {"KINEGRAPH": KINEGRAPH, "SHELL_NAME": shell}
    terminal, device = pty.openpty()
    session = subprocess.Popen(command, cwd=tmp_path, env=environment, preexec_fn=lambda: os.login_tty(device))

    def enter(line):
        os.write(terminal, f"{line}\n".encode())
        screen, deadline = b"", time.monotonic() + 60
        while not (tmp_path / "typed").exists():
            assert time.monotonic() < deadline, screen
            if select.select([terminal], [], [], 0.05)[0]:
                screen += os.read(terminal, 4096)
        arguments = (tmp_path / "typed").read_text().splitlines()
        (tmp_path / "typed").unlink()
        return arguments

    try:
        assert enter(f"{load}; kinegraph ready") == ["ready"]
        assert {typed: enter(f"kinegraph {typed}") for typed in COMPLETED} == COMPLETED
    finally:
        session.kill()
        session.wait()
        os.close(terminal)
        os.close(device)
