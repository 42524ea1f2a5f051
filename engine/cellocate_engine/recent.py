"""Finished predictions and evaluations, saved by themselves."""

import datetime
import uuid
from dataclasses import dataclass
from pathlib import Path

from cellocate_engine import home
from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.files import StrPath
from cellocate_engine.formats import archive
from cellocate_engine.job import Job
from cellocate_engine.learning.evaluation import Evaluation
from cellocate_engine.predictions import Predictions

ENDING = ".cellocate-result"
PREDICTION, EVALUATION = "prediction", "evaluation"


@dataclass(frozen=True)
class Saved:
    path: Path
    kind: str
    title: str
    date: str


def remember(result: Predictions | Evaluation, job: Job) -> Path | None:
    """A result that cannot be saved is still a result: the job says so and goes on."""
    kind = PREDICTION if isinstance(result, Predictions) else EVALUATION
    name = f"{datetime.datetime.now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}{ENDING}"
    try:
        archive.save(result, kind, result.title, path := home.folder("results") / name)
    except CellocateError as error:
        job.tell(f"The result could not be saved under Recent. {error}")
        return None
    return path


def saved_results() -> list[Saved]:
    """Newest first."""
    saved = []
    for path in sorted(home.folder("results").glob(f"*{ENDING}"), reverse=True):
        date = "{}{}{}{}-{}{}-{}{} {}{}:{}{}".format(*path.stem.replace("-", "").ljust(12))
        try:
            header = archive.read_header(path, "result")
            saved.append(Saved(path, header.kind, header.title, date))
        except CellocateError:
            saved.append(Saved(path, "unreadable", path.stem, date))
    return saved


def _path(choice: StrPath) -> Path:
    own = home.folder("results") / f"{Path(choice).name}{ENDING}"
    if not own.exists() and not str(choice).endswith(ENDING):
        raise CellocateError(f"There is no saved result {choice}. List them with: cellocate recent")
    return own if own.exists() else Path(choice)


def open_result(choice: StrPath) -> Predictions | Evaluation:
    path = _path(choice)
    if archive.read_header(path, "result").kind == EVALUATION:
        return archive.load(path, EVALUATION, Evaluation)
    return archive.load(path, PREDICTION, Predictions)


def delete_result(choice: StrPath) -> None:
    with explained(f"delete {choice}", "Check that you may change that folder."):
        _path(choice).unlink()
