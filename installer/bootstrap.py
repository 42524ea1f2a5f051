"""Installs what is needed into .venv, then opens Cellocate or does another task. Needs only Python 3.11."""

import argparse
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "installer/pins.txt"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

DEBIAN_PACKAGES = """
    ncbi-blast+ diamond-aligner fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-xinerama0 libxkbcommon-x11-0
"""
DEBIAN_TEST_PACKAGES = "xvfb xauth xdotool"

# For each task: the extra that it needs, and the arguments to Python.
TASKS = {
    "run": ("", ["main.py"]),
    "test": ("dev", ["-m", "pytest"]),
    "bundle": ("bundle", ["-m", "installer.build"]),
}


def install_system_packages(task: str) -> None:
    if not shutil.which("apt-get"):
        return
    wanted = (DEBIAN_PACKAGES + (DEBIAN_TEST_PACKAGES if task != "run" else "")).split()
    wanted += ["binutils"] * (task == "bundle") + ["python3-venv"] * (not importlib.util.find_spec("ensurepip"))
    query = ["dpkg-query", "--show", "--showformat", "${db:Status-Status} ${Package}\n"]
    listing = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    # Newer releases add t64 to some libraries' names.
    present = {line.split()[1].removesuffix("t64") for line in listing if line.startswith("installed ")}
    if not (missing := [package for package in wanted if package not in present]):
        return
    print("Installing system packages:", *missing, flush=True)
    apt = [*["sudo"] * (os.geteuid() != 0), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    try:
        subprocess.run([*apt, "update"], check=False)
        subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], check=True)
    except (OSError, subprocess.CalledProcessError):
        print("Going on without them. If the window does not open, ask an administrator to install them.")


def install_python_packages(extra: str) -> None:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    state = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not (stamp := ENVIRONMENT / f"installed-{extra}-{state[:12]}").exists():
        print("Installing Python packages. This takes a minute or two, once.", flush=True)
        target = f".[{extra}]" if extra else "."
        command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--constraint", str(PINS), "--editable", target]
        if subprocess.run(command, cwd=ROOT, check=False).returncode:
            sys.exit("The Python packages could not be installed. Check the network, then run this again.")
        stamp.touch()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", nargs="?", choices=list(TASKS), default="run")
    options, rest = parser.parse_known_args()
    extra, arguments = TASKS[options.task]
    install_system_packages(options.task)
    install_python_packages(extra)
    return subprocess.run([str(PYTHON), *arguments, *rest], cwd=ROOT, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
