import pytest

from tests.support.gguf_tiny import CHATML, random_model
from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.header import read_metadata
from trapbench.models.gguf.prepare import inspect_file


def test_the_settings_are_read(tmp_path):
    metadata = read_metadata(random_model(tmp_path / "můj model.gguf"))

    assert metadata["tokenizer.chat_template"] == CHATML
    assert metadata["llama.context_length"] == 4096


def test_a_file_cut_anywhere_is_refused(tmp_path):
    path = random_model(tmp_path / "m.gguf")
    whole = path.read_bytes()
    for length in (*range(4, 9000, 97), len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(ModelUnavailableError, match="cut off"):
            read_metadata(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a GGUF file"),
        (b"<html>Sign in</html>", "not a GGUF file"),
        (b"GGUF\x01\0\0\0" + bytes(16), "GGUF version"),
        (b"GGUF\x03\0\0\0" + b"\xff" * 64, "damaged"),
    ],
)
def test_another_kind_of_file_is_refused(tmp_path, content, cause):
    (tmp_path / "m.gguf").write_bytes(content)

    with pytest.raises(ModelUnavailableError, match=cause):
        read_metadata(tmp_path / "m.gguf")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(ModelUnavailableError, match="it is a folder"):
        read_metadata(tmp_path)


def test_a_split_model_needs_every_part_and_opens_by_its_first(tmp_path):
    first = random_model(tmp_path / "m-00001-of-00002.gguf")
    with pytest.raises(ModelUnavailableError, match=r"no file .*00002-of-00002"):
        inspect_file(first)

    assert inspect_file(random_model(tmp_path / "m-00002-of-00002.gguf")).path == first


def test_a_file_without_a_template_is_refused(tmp_path):
    with pytest.raises(ModelUnavailableError, match="no chat template"):
        inspect_file(random_model(tmp_path / "m.gguf", template=None))


def test_a_draft_model_is_refused_under_any_name(tmp_path):
    with pytest.raises(ModelUnavailableError, match="no model, but a draft"):
        inspect_file(random_model(tmp_path / "m.gguf", architecture="eagle3"))
