"""The commands that manage what is stored: models, databases and recent results."""

from argparse import Namespace
from pathlib import Path

from cellocate_engine import cache, library, recent
from cellocate_engine.cli.analyses import write_evaluation, write_predictions
from cellocate_engine.cli.console import Console
from cellocate_engine.errors import CellocateError
from cellocate_engine.features.embeddings import load_encoder
from cellocate_engine.features.weights import BACKBONES, DEFAULT_SIZE, import_weights
from cellocate_engine.files import size_text
from cellocate_engine.formats.tables import Table, write_table
from cellocate_engine.job import Job
from cellocate_engine.learning.model import save_model
from cellocate_engine.predictions import Predictions
from cellocate_engine.search import databases, downloads, programs


def _models(options: Namespace, job: Job, console: Console) -> None:
    match options.action:
        case "show":
            facts = library.open_model(options.target).facts()
            console.show("\n".join(f"{name}: {text}" for name, text in facts.items()))
        case "import":
            console.show(f"Imported as {library.import_model(options.target).stem}")
        case "export":
            save_model(library.open_model(options.target), options.output)
        case "remove":
            library.remove_model(options.target)
        case "weights":
            target = options.target or DEFAULT_SIZE
            for size in [target] if target in BACKBONES else import_weights(target):
                load_encoder(size, job)
                console.show(f"ESM-2 {size} is ready; no network is needed from now on.")
        case _:
            console.show(library.model_table())


def _databases(options: Namespace, job: Job, console: Console) -> None:
    match options.action:
        case "add":
            databases.add_database(options.target)
        case "remove":
            databases.remove_database(options.target)
        case "find":
            databases.find_databases(options.target, job)
        case "build":
            databases.build_database(options.target, options.name, job)
        case "download":
            console.tell(str(offer := downloads.find_offer(options.target, job)))
            downloads.install(offer, job)
        case "programs":
            programs.choose_program_folder(options.target)
        case "mirror":
            downloads.set_mirror(options.target or "")
        case "clear-cache":
            cache.clear_cache()
        case "catalogue":
            return console.show(downloads.catalogue_table(downloads.catalogue(job)))
    size = f"Cache: {size_text(cache.cache_size())}"
    if options.action in ("cache", "clear-cache"):
        return console.show(size)
    found = "\n".join(f"{package}: {programs.program_status(package)[1]}" for package in programs.MAIN_PROGRAM)
    table = databases.database_table()
    return console.show(found, table if len(table) else "No databases yet. See: cellocate databases --help", size)


def _recent(options: Namespace, job: Job, console: Console) -> None:
    if options.action == "delete":
        recent.delete_result(options.target)
    elif options.action != "export":
        rows = [(Path(saved.path).stem, saved.date, saved.kind, saved.title) for saved in recent.saved_results()]
        console.show(Table.from_rows(("id", "date", "kind", "title"), rows) if rows else "No saved results yet.")
    elif isinstance(result := recent.open_result(options.target), Predictions):
        if not (options.output or options.fasta):
            raise CellocateError("Say where to write it: -o TABLE or --fasta FOLDER.")
        write_predictions(result, options, job)
    else:
        write_evaluation(result, options, job, console)
        if options.output:
            write_table(result.summary_table(), options.output, job)


COMMANDS = {"models": _models, "databases": _databases, "recent": _recent}
