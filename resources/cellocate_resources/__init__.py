"""Built-in models, icons and the example."""

from pathlib import Path

FOLDER = Path(__file__).parent
MODELS = FOLDER / "models"
ICONS = FOLDER / "icons"
EXAMPLE = FOLDER / "example.fasta"
