"""Sets Cutline up in `.venv` with nothing but Python, and then runs its demo or its tests.

python3 run.py demo
python3 run.py test [PYTEST OPTIONS]
python3 run.py lint
"""

import asyncio
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
NODE = ENVIRONMENT / "node"
OLDEST_NODE = (20, 19)


def run(program: str | Path, *arguments: str) -> None:
    print("+", Path(program).name, *arguments, file=sys.stderr, flush=True)
    status = subprocess.call([shutil.which(program) or program, *arguments], cwd=ROOT)
    if status:
        sys.exit(status)


def install_cutline(extras: str) -> None:
    """Installs again only when the requirements have changed."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not shutil.which(PROGRAMS / "pip"):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(
        PROGRAMS / "python",
        "-m",
        "pip",
        "install",
        "-q",
        "-c",
        "constraints.txt",
        "-e",
        f".{extras}",
    )
    stamp.write_bytes(wanted)


def install_browser() -> None:
    """Chromium, and on Debian a virtual screen on which the tests use the real context menu."""
    from cutline.sources.browsers import find_browser

    system = Path("/etc/os-release")
    if system.exists() and "ID=debian" in system.read_text("utf-8").splitlines():
        packages = {"chromium": "chromium", "Xvfb": "xvfb", "xdotool": "xdotool"}
        if missing := [
            package for command, package in packages.items() if not shutil.which(command)
        ]:
            as_root = ["env"] if os.geteuid() == 0 else ["sudo"]
            run(*as_root, "apt-get", "update", "-qq")
            run(
                *as_root,
                "DEBIAN_FRONTEND=noninteractive",
                "apt-get",
                "install",
                "-qqy",
                *missing,
                "fonts-liberation",
            )
    # Branded browsers load no extension from the command line.
    if "CUTLINE_BROWSER" not in os.environ and "chromium" not in (find_browser() or "").lower():
        from playwright.sync_api import sync_playwright

        run(PROGRAMS / "playwright", "install", "--with-deps", "--no-shell", "chromium")
        with sync_playwright() as driver:
            os.environ["CUTLINE_BROWSER"] = driver.chromium.executable_path


def install_node_tools() -> None:
    os.environ["PATH"] = os.pathsep.join([str(NODE / "bin"), str(NODE), os.environ["PATH"]])
    if not shutil.which("npm") or _node_version() < OLDEST_NODE:
        import rattler

        packages = asyncio.run(
            rattler.solve(
                ["conda-forge"], ["nodejs 22.*"], virtual_packages=rattler.VirtualPackage.detect()
            )
        )
        asyncio.run(rattler.install(packages, NODE, show_progress=False))
    run("npm", "install", "--no-audit", "--no-fund", "--loglevel=error")


def _node_version() -> tuple[int, ...]:
    printed = subprocess.check_output(["node", "--version"], text=True)
    return tuple(map(int, printed.lstrip("v").split(".")[:2]))


def main(task: str = "", *options: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Cutline needs Python 3.11 or newer.")
    if task not in ("demo", "test", "lint"):
        sys.exit(__doc__)
    if Path(sys.prefix).resolve() != ENVIRONMENT.resolve():
        install_cutline("" if task == "demo" else "[dev]")
        run(PROGRAMS / "python", "run.py", task, *options)
    elif task == "demo":
        run(PROGRAMS / "cutline", "demo")
    elif task == "test":
        install_browser()
        install_node_tools()
        run(PROGRAMS / "pytest", *options)
    else:
        install_node_tools()
        run(PROGRAMS / "ruff", "check")
        run(PROGRAMS / "ruff", "format", "--check")
        run(PROGRAMS / "mypy")
        run("npm", "run", "--silent", "check")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
