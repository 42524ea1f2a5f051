"""Builds this system's bundle into dist/: an archive on Linux, an installer on Windows, a DMG on macOS."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from cellocate_engine.version import __version__

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
BUNDLE = DIST / "Cellocate"
NAME = f"Cellocate-{__version__}-{platform.system().lower()}-{platform.machine().lower()}"


def draw_icons() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtGui import QGuiApplication

    from cellocate_gui.theme import icon

    _application = QGuiApplication([])
    BUILD.mkdir(exist_ok=True)
    for ending in ("png", "ico", "icns"):
        if not icon("cellocate").pixmap(256, 256).save(str(BUILD / f"cellocate.{ending}")):
            sys.exit(f"Qt cannot write an icon as {ending}.")


def pack_for_linux() -> Path:
    for path in (BUILD / "cellocate.png", HERE / "cellocate.desktop", HERE / "add-to-menu.sh", HERE.parent / "LICENSE"):
        shutil.copy(path, BUNDLE)
    return Path(shutil.make_archive(str(DIST / NAME), "gztar", DIST, BUNDLE.name))


def pack_for_windows() -> Path:
    target = DIST / f"{NAME}-setup.exe"
    if not (makensis := shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")):
        sys.exit(f"The bundle is in {BUNDLE}. Install NSIS to make an installer of it.")
    values = {"VERSION": __version__, "BUNDLE": BUNDLE, "ICON": BUILD / "cellocate.ico", "TARGET": target}
    subprocess.run(
        [makensis, *(f"-D{name}={value}" for name, value in values.items()), HERE / "cellocate.nsi"], check=True
    )
    return target


def pack_for_macos() -> Path:
    target, content = DIST / f"{NAME}.dmg", BUILD / "dmg"
    shutil.rmtree(content, ignore_errors=True)
    shutil.copytree(DIST / "Cellocate.app", content / "Cellocate.app", symlinks=True)
    (content / "Applications").symlink_to("/Applications")
    subprocess.run(
        ["hdiutil", "create", "-volname", "Cellocate", "-srcfolder", content, "-ov", "-format", "UDZO", target],
        check=True,
    )
    return target


def main() -> None:
    draw_icons()
    places = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    subprocess.run(
        [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places, HERE / "cellocate.spec"],
        check=True,
    )
    packed = {"Linux": pack_for_linux, "Windows": pack_for_windows, "Darwin": pack_for_macos}[platform.system()]()
    print(f"{packed} ({packed.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
