"""Runs the commands of the README and the docs, each page in a folder that has only the examples.

`scivia` comes from the PATH. A command must exit with 0, or as its comment `exits with N` says.
"""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent

#: These install software, are the tests themselves, or stand for the reader's own files.
NOT_RUN = re.compile(
    r"^(sudo|srun|\./dev|cargo (install|fuzz)) |fuzz/artifacts|my_solver|bench\.v|\bDIR\b"
)
#: These need the source, and not an installed copy.
IN_SOURCE = re.compile(r"\bcargo |target/debug/")
#: These compile no model.
QUICK = re.compile(r"scivia (init|check|gen|boards|routes|cc) (?!.*&&)")


def commands(page: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def quickened(command: str) -> str | None:
    """A form of the command that checks its arguments and simulates nothing, if it has one."""
    if QUICK.search(command):
        return command
    if "scivia verify" in command and not re.search("--coverage|--mutants", command):
        return command.replace("scivia verify", "scivia verify --list")
    if re.search(r"\bscivia ", command) and not command.startswith("mpirun"):
        return re.sub(r"( -- .*| +#.*)?$", " --help", command, count=1)
    return None


def furnish(folder: Path, script: list[str]) -> None:
    """Makes what the docs take for granted: a configuration, and `gen`'s output for it."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ["lab.yaml", "ring.yaml"]:
        if not any(f"init {name}" in command for command in script):
            (folder / name).write_text("name: lab\ntopology: {ring: 4}\n")
    if any("--rtl out" in command for command in script):
        subprocess.check_output(["scivia", "gen", "lab.yaml", "-o", "out"], cwd=folder)


def passes(command: str, folder: Path) -> bool:
    print(f"$ {command}", flush=True)
    expected = re.search(r"# .*exits with (\d)", command)
    run = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=ROOT if IN_SOURCE.search(command) else folder,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if run.returncode == (int(expected[1]) if expected else 0):
        return True
    print(f"FAILED with status {run.returncode}: {command}", flush=True)
    return False


def follow(page: Path, is_quick: bool) -> list[bool]:
    script = [command for command in commands(page) if not NOT_RUN.search(command)]
    if is_quick:
        outside = (command for command in script if not IN_SOURCE.search(command))
        script = list(filter(None, map(quickened, outside)))
    with TemporaryDirectory() as folder:
        furnish(Path(folder), script)
        return [passes(command, Path(folder)) for command in script]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check what would simulate")
    parser.add_argument("pages", nargs="+", type=Path)
    args = parser.parse_args()
    results = [result for page in args.pages for result in follow(page, args.quick)]
    print(f"commands that work: {sum(results)} of {len(results)}")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
