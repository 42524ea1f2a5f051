import json
import os
import subprocess

import numpy as np
import pytest

from cellocate_engine import Job, home
from cellocate_engine.features import embeddings
from cellocate_engine.features.weights import BACKBONES
from tests.helpers import CELLOCATE, CLEAN, FIXTURES, OMPA, THIO, read_rows, write

REFERENCE = json.loads((FIXTURES / "esm_reference.json").read_text())


def pooled(size, sequence):
    vectors = np.frombuffer(embeddings.embed(embeddings.load_encoder(size, Job()), sequence), "<f2").astype(float)
    names = [name for group in embeddings.POOLS.values() for name in group]
    return dict(zip(names, vectors.reshape(len(names), -1), strict=True))


def assert_like_the_reference(size):
    ours = pooled(size, REFERENCE["sequence"])
    for name, expected in REFERENCE[size].items():
        assert np.linalg.norm(ours[name] - expected) < 0.09 * np.linalg.norm(expected), name


@pytest.mark.parametrize("size", ["8M", "35M"])
def test_vectors_match_the_reference_implementation(weights, size):
    assert_like_the_reference(size)


def test_the_weights_for_cpus_without_vnni_match_too(run, downloaded_weights, no_hub, monkeypatch):
    monkeypatch.setattr(embeddings, "signed_products_saturate", lambda: True)
    run("models", "weights", downloaded_weights / "esm2-8M.safetensors")
    assert [path.name[:10] for path in home.folder("weights").glob("*.onnx")] == ["esm2-8M-u8"]
    assert_like_the_reference("8M")


def test_a_long_protein_is_read_at_both_ends(weights):
    head, tail = (OMPA * 4)[: embeddings.HEAD], (THIO * 2)[: embeddings.TAIL]
    assert (pooled("8M", head + "W" * 5000 + tail)["mean"] == pooled("8M", head + tail)["mean"]).all()
    assert (pooled("8M", head + "W" * 5000 + tail[:-1] + "W")["last20"] != pooled("8M", head + tail)["last20"]).any()


def test_each_sequence_is_embedded_once_and_cached(weights, monkeypatch):
    calls, embed = [], embeddings.embed
    monkeypatch.setattr(embeddings, "embed", lambda encoder, text: calls.append(text) or embed(encoder, text))
    first = dict(embeddings.embeddings("8M", [OMPA, THIO, OMPA], Job()))
    assert dict(embeddings.embeddings("8M", [THIO, OMPA], Job(threads=1))) == first
    assert sorted(calls) == sorted([OMPA, THIO])


def test_without_weights_the_offline_model_is_offered_and_not_swapped_in(run, no_hub, tmp_path):
    source = write(tmp_path / "a.fa", CLEAN)
    message = run("predict", source, "--model", "gram-negative", "-o", tmp_path / "o.csv", status=1)
    assert "could not be downloaded" in message and "--model gram-negative-offline" in message
    assert not (tmp_path / "o.csv").exists()


def test_weights_from_a_folder_need_no_network(run, downloaded_weights, no_hub, tmp_path):
    assert "no intact ESM-2 weights" in run("models", "weights", tmp_path, status=1)
    run("models", "weights", downloaded_weights / "esm2-35M.safetensors")
    run("predict", write(tmp_path / "a.fa", CLEAN), "--model", "gram-negative", "-o", tmp_path / "o.csv")
    assert [row["location"] for row in read_rows(tmp_path / "o.csv")] == ["Outer membrane", "Cytoplasm"]


def test_a_damaged_graph_is_built_again(run, downloaded_weights, no_hub):
    run("models", "weights", downloaded_weights / "esm2-8M.safetensors")
    [graph] = home.folder("weights").glob("esm2*.onnx")
    intact = graph.read_bytes()
    write(graph, intact[:-9] + bytes(9))
    embeddings._sessions.pop(BACKBONES["8M"].path)
    assert_like_the_reference("8M")
    assert graph.read_bytes() == intact


def test_a_download_reports_progress_and_is_verified(server, downloaded_weights):
    backbone = BACKBONES["8M"]
    path = f"/{backbone.repository}/resolve/{backbone.revision}/model.safetensors"
    server.files[path] = (downloaded_weights / backbone.path.name).read_bytes()
    server.headers = {"X-Repo-Commit": backbone.revision, "ETag": f'"{backbone.sha256}"'}
    server.faults[path] = ["corrupt"]
    environment = os.environ | {"HF_ENDPOINT": server.address, "HF_HUB_CACHE": str(home.folder("hub"))}
    failed = subprocess.run([*CELLOCATE, "models", "weights", "8M"], env=environment, capture_output=True, text=True)
    assert "arrived damaged" in failed.stderr and not backbone.path.exists()
    code = (
        "from cellocate_engine import Job; from cellocate_engine.features.embeddings import load_encoder;"
        "load_encoder('8M', Job(on_progress=lambda progress: print(progress.done)))"
    )
    counts = subprocess.run([CELLOCATE[0], "-c", code], env=environment, capture_output=True, check=True).stdout.split()
    assert len(set(counts)) > 2 and b"31" in counts and backbone.path.exists()
