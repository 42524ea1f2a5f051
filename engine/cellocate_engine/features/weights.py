"""ESM-2's weights: fetched once from the Hugging Face hub, or taken from a folder."""

import hashlib
import logging
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellocate_engine import home
from cellocate_engine.errors import Cancelled, CellocateError, WeightsUnavailable, explained
from cellocate_engine.files import StrPath, replacing, size_text
from cellocate_engine.job import Job

FILE = "model.safetensors"


@dataclass(frozen=True)
class Backbone:
    size: str
    layers: int
    width: int
    revision: str
    sha256: str
    download_bytes: int

    @property
    def repository(self) -> str:
        return f"facebook/esm2_t{self.layers}_{self.size}_UR50D"

    @property
    def path(self) -> Path:
        return home.folder("weights") / f"esm2-{self.size}.safetensors"


BACKBONES = {
    backbone.size: backbone
    for backbone in (
        Backbone(
            "8M", 6, 320, "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
            "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189", 31_384_292,
        ),
        Backbone(
            "35M", 12, 480, "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
            "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0", 136_008_798,
        ),
        Backbone(
            "150M", 30, 640, "a695f6045e2e32885fa60af20c13cb35398ce30c",
            "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566", 595_257_706,
        ),
    )
}  # fmt: skip
DEFAULT_SIZE = "35M"


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_intact(backbone: Backbone) -> bool:
    return backbone.path.exists() and _sha256(backbone.path) == backbone.sha256


def import_weights(folder: StrPath) -> list[str]:
    """Copies in any ESM-2 weights found in or below a folder, and returns their sizes."""
    found = []
    with explained(f"read {folder}", "Choose a folder that you may open."):
        for path in [Path(folder)] if Path(folder).is_file() else Path(folder).rglob("*.safetensors"):
            for backbone in BACKBONES.values():
                if path.stat().st_size == backbone.download_bytes and _sha256(path) == backbone.sha256:
                    with replacing(backbone.path) as draft:
                        shutil.copyfile(path, draft)
                    found.append(backbone.size)
    if not found:
        raise CellocateError(
            f"{folder} holds no intact ESM-2 weights. Download {FILE} from "
            f"https://huggingface.co/{BACKBONES[DEFAULT_SIZE].repository} and choose its folder."
        )
    return found


def download_weights(backbone: Backbone, job: Job) -> None:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **options: Any) -> None:
            super().__init__(disable=True)
            self.n = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            job.advance(int(self.n / 1e6) - job.progress.done)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_XET = True  # plain HTTPS passes lab proxies, and can be cancelled
    staging = home.folder("downloads", f"esm2-{backbone.size}")
    job.stage(f"Downloading ESM-2 {backbone.size} once (MB)", backbone.download_bytes // 10**6)
    try:
        fetched = job.run(
            lambda: hf_hub_download(
                backbone.repository,
                FILE,
                revision=backbone.revision,
                local_dir=staging,
                token=False,
                tqdm_class=Meter,
            )
        )
        if _sha256(Path(fetched)) != backbone.sha256:
            shutil.rmtree(staging)
            raise ValueError("the file arrived damaged")
        Path(fetched).replace(backbone.path)
    except Cancelled:
        raise
    except Exception as error:  # the hub's client passes on its HTTP library's own errors
        raise WeightsUnavailable(
            f"The language model (ESM-2 {backbone.size}, {size_text(backbone.download_bytes)}) could not be "
            f"downloaded from huggingface.co: {str(error).partition('. ')[0][:150]}."
        ) from error
    shutil.rmtree(staging, ignore_errors=True)
