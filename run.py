"""Run a command in the project's locked environment, setting that up first: `python run.py pytest`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"
BIN = TOOLS / ("Scripts" if os.name == "nt" else "bin")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before any installer checks the version
        sys.exit("zermelo needs Python 3.11 or later.")
    if not any(BIN.glob("uv*")):
        print("Setting up the environment (first run only)...", file=sys.stderr)
        venv.create(TOOLS, with_pip=True, symlinks=os.name != "nt")  # a copied interpreter can lose its libraries
        subprocess.run([BIN / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    command = [str(BIN / "uv"), "run", "--quiet", "--frozen", "--project", str(ROOT), "--python", sys.executable]
    if sys.argv[1:2] == ["zermelo"]:
        command.append("--no-dev")
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    if os.name == "nt":
        return subprocess.call([*command, *sys.argv[1:]], env=environment)
    os.execve(command[0], [*command, *sys.argv[1:]], environment)


if __name__ == "__main__":
    sys.exit(main())
