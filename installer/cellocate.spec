# PyInstaller's recipe, in folder mode. installer/build.py runs it.
import os
import sys

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from cellocate_engine import __version__

root = os.path.dirname(SPECPATH)
icon = os.path.join(root, "build", {"win32": "cellocate.ico", "darwin": "cellocate.icns"}.get(sys.platform, "cellocate.png"))

analysis = Analysis(
    [os.path.join(root, "main.py")],
    pathex=[os.path.join(root, folder) for folder in ("engine", "gui", "resources")],
    hiddenimports=[
        *collect_submodules("cellocate_engine"),
        *collect_submodules("pyopal.platform"),
        *collect_submodules("scoring_matrices", filter=lambda name: "tests" not in name),
        "archspec.cpu",
        "huggingface_hub.file_download",
    ],
    datas=[
        *collect_data_files("cellocate_resources"),
        *collect_data_files("aaindex"),
        *collect_data_files("archspec", includes=["**/*.json"]),
        # Versions for results' records, and every library's licence.
        *copy_metadata("cellocate", recursive=True),
    ],
    module_collection_mode={"archspec": "py"},  # it finds its data through its own folders
    excludes=["dask", "distributed", "hf_xet", "matplotlib", "mypy", "PIL", "pytest", "tkinter", "torch"],
)
# Parts of Qt that a widgets app in one language never loads.
unused = ("translations", "libqgtk3", "libgtk", "libgdk", "Qt6Qml", "Qt6Quick", "Qt6Pdf", "opengl32sw")
analysis.binaries = [entry for entry in analysis.binaries if not any(name in entry[0] for name in unused)]
analysis.datas = [entry for entry in analysis.datas if not any(name in entry[0] for name in unused)]
code = PYZ(analysis.pure)

details = {}
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    texts = {"ProductName": "Cellocate", "FileDescription": "Cellocate", "ProductVersion": __version__}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    details["version"] = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table])])

# On Windows and macOS a program either has a console or has none, so there is one of each.
programs = {"cellocate": True} if sys.platform == "linux" else {"cellocate-window": False, "cellocate": True}
if sys.platform != "linux":
    details["icon"] = icon
executables = [
    EXE(code, analysis.scripts, exclude_binaries=True, name=name, console=console, upx=False, **details)
    for name, console in programs.items()
]
folder = COLLECT(*executables, analysis.binaries, analysis.datas, name="Cellocate", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Cellocate.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.cellocate.Cellocate",
        info_plist={"CFBundleExecutable": "cellocate-window", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
