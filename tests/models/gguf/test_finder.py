from trapbench.models.gguf.finder import find_gguf_files


def test_each_whole_model_is_found_once(tmp_path, monkeypatch):
    for name in ("HF_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in {
        "HOME": "",
        "USERPROFILE": "",
        "LLAMA_CACHE": "llama",
        "TRAPBENCH_CACHE": "ours",
    }.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    snapshot = ".cache/huggingface/hub/models--a--b/snapshots/1"
    for name in (
        f"{snapshot}/b-Q4_0.gguf",
        f"{snapshot}/mmproj-b.gguf",
        ".cache/huggingface/hub/models--a--b/.no_exist/1/absent.gguf",
        ".lmstudio/models/a/big-00001-of-00002.gguf",
        ".lmstudio/models/a/big-00002-of-00002.gguf",
        ".lmstudio/models/a/half-00001-of-00002.gguf",
        "llama/LOUD.GGUF",
        "llama/next.gguf.downloadInProgress",
        "ours/converted/small.gguf",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"GGUF")

    assert sorted((file.path.name, file.size) for file in find_gguf_files()) == [
        ("LOUD.GGUF", 4),
        ("b-Q4_0.gguf", 4),
        ("big-00001-of-00002.gguf", 8),
        ("small.gguf", 4),
    ]
