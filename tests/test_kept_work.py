"""Kills, full disks, damage and company."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from cellocate_engine import Job, evaluate, home, open_model, parse_proteins, predict, read_dataset, recent
from cellocate_engine.cache import Cache, cache_size
from cellocate_engine.search.databases import known_paths
from tests.helpers import CELLOCATE, CLEAN, FIXTURES, children, example_sequences, fasta, read_rows, wait_for, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's signals and limits")


@pytest.fixture
def labelled(tmp_path):
    return write(
        tmp_path / "few.fa", fasta((f"p{i} location={'AB'[i % 2]}", s) for i, s in enumerate(example_sequences()[:24]))
    )


def start(arguments, **options):
    return subprocess.Popen(
        [*CELLOCATE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    )


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill(process):
    orphans = children(psutil.Process(process.pid))
    process.kill()
    process.communicate()
    wait_for(lambda: all(map(is_gone, orphans)), 5)


def test_twenty_kills_change_nothing(run, labelled, database, tmp_path, monkeypatch):
    model, rng = tmp_path / "m.cellocate", random.Random(0)
    train = ["train", labelled, "--method", "ctm-aeca-lda-svm", "--db", database, "--folds", "4", "-o", model]
    run(*train)
    expected = model.read_bytes()
    monkeypatch.setenv("CELLOCATE_HOME", str(tmp_path / "second home"))
    killed_in = []
    for moment in ["Building profiles"] * 7 + ["Training"] * 7 + ["Scoring"] * 6:
        process = start(train)
        next((line for line in process.stderr if line.startswith(moment)), None)
        if moment == "Scoring":  # wait for a save to begin
            places = (tmp_path, home.folder("results"))
            while process.poll() is None and not any(any(p.glob(f".cellocate-*-{process.pid}-*")) for p in places):
                pass
        time.sleep(rng.uniform(0, 0.004 if moment == "Scoring" else 0.12))
        if process.poll() is None:
            killed_in.append(moment)
            kill(process)
        else:
            process.communicate()
        assert model.read_bytes() == expected
        assert all(saved.kind == "evaluation" for saved in recent.saved_results())
    assert len(set(killed_in)) == 3
    model.unlink()
    run(*train)
    assert model.read_bytes() == expected


def test_a_killed_run_takes_its_searches_with_it(run, labelled, database, wrapped_psiblast, tmp_path):
    wrapped_psiblast("exec sleep 600")
    process = start(["profile", labelled, "--db", database, "-o", tmp_path / "out", "--threads", "1"])
    wait_for(lambda: "sleep" in [child.name() for child in children()])
    kill(process)
    assert list(tmp_path.rglob(".cellocate-*"))
    run("recent")
    assert not list(tmp_path.rglob(".cellocate-*"))


def test_ctrl_c_stops_cleanly(labelled, database, wrapped_psiblast, tmp_path):
    wrapped_psiblast("exec sleep 600")
    process = start(["profile", labelled, "--db", database, "-o", tmp_path / "out"])
    wait_for(lambda: "sleep" in [child.name() for child in children()])
    process.send_signal(signal.SIGINT)
    said = process.communicate()[1]
    assert process.returncode == 130 and "cancelled" in said and "Traceback" not in said


def on_a_full_disk(arguments, room):
    """No file can grow past `room` bytes."""
    command = ["prlimit", f"--fsize={room}", *CELLOCATE, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 1 and "Traceback" not in done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", ["o.csv", "o.xlsx"])
def test_a_full_disk_leaves_the_old_export_intact(labelled, tmp_path, name):
    target = write(tmp_path / name, "old")
    assert "disk space" in on_a_full_disk(["predict", labelled, "--model", "archaea-offline", "-o", target], 500)
    assert target.read_text() == "old" and not recent.saved_results()


def test_a_full_disk_during_a_search_poisons_nothing(run, labelled, database, tmp_path):
    command = ["profile", labelled, "--db", database, "-o", tmp_path / "out"]
    assert "disk space" in on_a_full_disk(command, 40_000)
    assert "Wrote 24 profiles" in run(*command)


def test_a_full_disk_leaves_the_settings_intact(run, database):
    run("databases", "add", database)
    on_a_full_disk(["databases", "mirror", "https://example.org"], 20)
    assert known_paths() == [database]


def test_two_copies_share_one_cache(labelled, database, tmp_path):
    outputs = [tmp_path / "a.csv", tmp_path / "b.csv"]
    copies = [start(["features", labelled, "--features", "ctm", "--db", database, "-o", path]) for path in outputs]
    for copy in copies:
        said = copy.communicate()[1]
        assert copy.returncode == 0, said
    assert len(read_rows(outputs[0])) == 24 and read_rows(outputs[0]) == read_rows(outputs[1])


@pytest.mark.parametrize(
    "damage", [lambda _: b"nonsense" * 500, lambda old: old[:5000], lambda old: old.replace(b"VALUE", b"WRONG")]
)
def test_a_damaged_cache_never_answers_wrongly_and_works_again(damage):
    cache = Cache("test")
    cache.put("key", b"VALUE" * 500)
    cache.close()
    path = home.folder("cache") / "cache.sqlite"
    write(path, damage(path.read_bytes()))
    assert cache.get("key") is None
    cache.put("key", b"new")
    assert cache.get("key") == b"new"
    cache.close()


def test_the_cache_is_cleared_on_request(run):
    cache = Cache("test")
    cache.put("key", random.Random(0).randbytes(3_000_000))
    assert "MB" in run("databases", "cache")
    run("databases", "clear-cache")
    assert cache.get("key") is None and cache_size() < 100_000
    cache.close()


@pytest.mark.parametrize("content", [b"", b"\xff{", b'{"databases": 3}'])
def test_damaged_settings_stop_nothing_and_are_set_aside(run, database, content):
    write(home.folder() / "settings.json", content)
    assert "No databases yet" in run("databases")
    run("databases", "add", database)
    assert known_paths() == [database] and (home.folder() / "settings.damaged").read_bytes() == content


def test_settings_of_format_1_open_whole():
    shutil.copy(FIXTURES / "format-1/settings.json", home.folder())
    assert home.settings() == home.Settings(
        1, ["/data/swissprot"], "/opt/blast/bin", "https://example.org", {"theme": "Dark"}
    )


def test_results_reopen_whole_and_can_be_deleted(run, toy):
    prediction = predict(parse_proteins(CLEAN + ">empty\n"), open_model("archaea-offline"))
    again = recent.open_result(recent.remember(prediction, Job()))
    assert list(again.table().rows()) == list(prediction.table().rows()) and again.record == prediction.record
    evaluation = evaluate(read_dataset(toy), "sequence")
    path = recent.remember(evaluation, Job())
    assert recent.open_result(path.stem).as_json() == evaluation.as_json()
    assert "toy sét.fasta, sequence" in run("recent")
    run("recent", "delete", path.stem)
    assert [saved.kind for saved in recent.saved_results()] == ["prediction"]
