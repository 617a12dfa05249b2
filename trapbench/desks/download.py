"""Fetching a desk's data from the τ²-bench repository, at one commit and against known hashes."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from trapbench.core.errors import InputError
from trapbench.core.schema import did_you_mean
from trapbench.core.text import one_line
from trapbench.files.download import download, sha256
from trapbench.files.writing import write_whole

_COMMIT = "a2c024725189473d2d7cea3a5cfdbcc67478e41f"
_MAX_FILE_BYTES = 20_000_000


@dataclass(frozen=True, slots=True)
class Source:
    address: str
    hashes: dict[str, dict[str, str]]
    """The `content_hash` of each file, by domain and name."""

    def address_of(self, domain: str, name: str) -> str:
        folder = "" if name == "LICENSE" else f"data/tau2/domains/{domain}/"
        return f"{self.address}/{folder}{name}"


TAU2_BENCH = Source(
    f"https://raw.githubusercontent.com/sierra-research/tau2-bench/{_COMMIT}",
    {
        "retail": {
            "db.json": "413a65160adbdb5fde0ffc0015c49b6d70250b10c18128de169b597af7766765",
            "tasks.json": "376d7435d197454c6cdae2c53c092fcef8218ad96dd0a7bafb1ffac68701a22e",
            "policy.md": "6a1dcd369ac8a4ec26f7ef7c2d098d772b4da643a437f43b21794106d5e01661",
            "LICENSE": "6d087129d506f642c1b1fbde3496acc58d16037e9cda950f1903bad6bca08e5c",
        },
        "airline": {
            "db.json": "1af9fea6e03ca7ca15a22bb3fcaf3e351393e3fc9070b6777947da8996f7531b",
            "tasks.json": "fb985e383e7b978f2e93b3cb5400045810eaa11eac393b3bbaa25b2b7e52a2af",
            "policy.md": "10dc0525421521208be39cee235bba84a16e2bcba9899eb93d92cd81d2f62fc4",
            "LICENSE": "6d087129d506f642c1b1fbde3496acc58d16037e9cda950f1903bad6bca08e5c",
        },
    },
)


def content_hash(content: bytes) -> str:
    """SHA-256, blind to what copies of these files differ in: a BOM, line ends and the final newline."""
    return sha256(content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip())


def _fetch(address: str, expected_hash: str) -> bytes:
    try:
        return download(address, expected_hash, _MAX_FILE_BYTES, content_hash)
    except InputError as error:
        fix = "try again, or copy the files from the τ²-bench repository into the folder"
        raise InputError(f"{error}; {fix}") from error


def _is_there(path: Path, expected_hash: str) -> bool:
    if not path.exists():
        return False
    if content_hash(path.read_bytes()) != expected_hash:
        raise InputError(f"{path}: this is not τ²-bench's file; move it away, or name another folder")
    return True


def download_desk(
    domain: str, folder: Path, announce: Callable[[str], None], source: Source = TAU2_BENCH
) -> None:
    """Add the files that the folder lacks. None is written until all are checked, and none is replaced."""
    if domain not in source.hashes:
        raise InputError(f'There is no desk "{one_line(domain, 80)}"; {did_you_mean(domain, source.hashes)}')
    try:
        hashes = source.hashes[domain]
        missing = [name for name in hashes if not _is_there(folder / name, hashes[name])]
        folder.mkdir(parents=True, exist_ok=True)
        contents = {}
        for name in missing:
            announce(f"Downloading {name} of the {domain} desk")
            contents[name] = _fetch(source.address_of(domain, name), hashes[name])
        for name, content in contents.items():
            write_whole(folder / name, content)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written to ({error.strerror}); name another folder") from error
