"""Cellocate's engine. The names below are the Python API; each loads on first use, so commands start fast."""

import importlib
from typing import TYPE_CHECKING, Any

from cellocate_engine.version import __version__ as __version__

_MODULES = {
    "errors": ("CellocateError",),
    "exports": ("write_features", "write_profiles"),
    "formats.labels": ("read_dataset",),
    "formats.proteins": ("parse_proteins", "read_proteins"),
    "formats.sheets": ("Columns",),
    "formats.tables": ("write_table",),
    "job": ("Job",),
    "learning.families": ("find_families",),
    "learning.folds": ("Validation",),
    "learning.methods": ("study", "variations"),
    "learning.model": ("save_model",),
    "learning.rotation_forest": ("RotationForest",),
    "learning.training": ("evaluate", "train"),
    "library": ("open_model",),
    "predicting": ("explain", "predict"),
    "report": ("write_report",),
    "search.profiles": ("Profiles",),
}
__all__ = [name for names in _MODULES.values() for name in names]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
