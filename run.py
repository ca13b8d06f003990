"""Sets Cutline up in `.venv` with nothing but Python, and then runs its demo or its tests.

python3 run.py demo
python3 run.py test [PYTEST OPTIONS]
python3 run.py lint
python3 run.py setup    (only what the tests and the linters share)
"""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = (ROOT / ".python-version").read_text("utf-8").strip()
NODE = 26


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
    if not shutil.which(PROGRAMS / f"pip{PYTHON}"):
        run(*_python(), "-m", "venv", "--clear", str(ENVIRONMENT))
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


def _python() -> list[str]:
    """The version that all the libraries have builds for, which need not be the one that runs."""
    if sys.version.startswith(f"{PYTHON}."):
        return [sys.executable]
    command = ["py", f"-{PYTHON}"] if os.name == "nt" else [f"python{PYTHON}"]
    if not shutil.which(command[0]):
        sys.exit(f"Cutline needs Python {PYTHON}. Install it beside this one, and run this again.")
    return command


def install_models() -> None:
    from cutline.engine import Engine

    Engine().store.ensure_all("full")


def install_browser() -> None:
    """Chromium; on Debian also Firefox, and a virtual desktop with a screen reader."""
    from cutline.sources.browsers import find_browser

    system = Path("/etc/os-release")
    if system.exists() and "ID=debian" in system.read_text("utf-8").splitlines():
        commands = "chromium", "firefox-esr", "Xvfb", "xdotool", "openbox", "orca", "dbus-daemon"
        packages = {name: name.lower() for name in commands} | {"pgrep": "procps"}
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
                "--no-install-recommends",
                *missing,
                "at-spi2-core",
                "fonts-liberation",
            )
    # Branded browsers load no extension from the command line.
    if "CUTLINE_BROWSER" not in os.environ and "chromium" not in (find_browser() or "").lower():
        from playwright.sync_api import sync_playwright

        run(PROGRAMS / "playwright", "install", "--with-deps", "--no-shell", "chromium")
        with sync_playwright() as driver:
            os.environ["CUTLINE_BROWSER"] = driver.chromium.executable_path


def install_from_conda_forge(package: str, is_installed: Callable[[], object]) -> None:
    folder = ENVIRONMENT / package.split()[0]
    os.environ["PATH"] = os.pathsep.join([str(folder / "bin"), str(folder), os.environ["PATH"]])
    if not is_installed():
        import rattler

        system = rattler.VirtualPackage.detect()
        packages = asyncio.run(rattler.solve(["conda-forge"], [package], virtual_packages=system))
        asyncio.run(rattler.install(packages, folder, show_progress=False))


def install_node_tools() -> None:
    install_from_conda_forge(
        f"nodejs {NODE}.*", lambda: shutil.which("npm") and _node_version() >= NODE
    )
    run("npm", "install", "--no-audit", "--no-fund", "--loglevel=error")


def _node_version() -> int:
    printed = subprocess.check_output(["node", "--version"], text=True)
    return int(printed.lstrip("v").partition(".")[0])


def main(task: str = "", *options: str) -> None:
    if task not in ("demo", "test", "lint", "setup"):
        sys.exit(__doc__)
    if Path(sys.prefix).resolve() != ENVIRONMENT.resolve():
        install_cutline("" if task == "demo" else "[dev]")
        run(PROGRAMS / "python", "run.py", task, *options)
    elif task == "demo":
        run(PROGRAMS / "cutline", "demo")
    elif task == "setup":
        install_node_tools()
    elif task == "test":
        with ThreadPoolExecutor() as beside:
            models = beside.submit(install_models)
            install_browser()
            install_from_conda_forge("geckodriver", lambda: shutil.which("geckodriver"))
            install_node_tools()
            models.result()
        # Each process has a daemon and a browser of its own, so more would take much memory.
        threads = str(max((os.process_cpu_count() or 1) // 2, 1))
        os.environ |= {"CUTLINE_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
        run(PROGRAMS / "pytest", "--numprocesses=2", "--dist=loadfile", *options)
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
