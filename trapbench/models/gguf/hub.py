"""Turns `hf:OWNER/REPO:QUANT` into a file on this machine."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

import huggingface_hub
from filelock import FileLock
from huggingface_hub import constants, errors

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.convert import NotConvertibleError, check_convertible, convert
from trapbench.models.gguf.download import download
from trapbench.models.gguf.finder import converted_folder, is_model_name, parts_of, size_in_words

_DEFAULT_QUANTS = ("Q4_K_M", "Q4_0", "MXFP4", "Q8_0")
_CONVERTED_QUANT = "Q8_0"
_SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors")
_QUANT = re.compile(r"(?:UD-)?(?:[IT]?Q\d|B?F16|F32|MXFP4)\w*(?=(?:-\d{5}-of-\d{5})?\.gguf$)", re.IGNORECASE)


def fetch(target: str, announce: Callable[[str], None]) -> Path:
    """The model's file. What is already here is used without asking the hub."""
    name, _, quant = (part.strip() for part in target.partition(":"))
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ModelUnavailableError(f'"hf:{target}" names no repository; write it as hf:OWNER/REPO:QUANT')
    return _Repository(name, announce).fetch(quant)


def choose_file(names: Iterable[str], quant: str) -> str | None:
    """The model file of that quantisation or name. With none asked for: a usual one, or the only one."""
    models = sorted(filter(is_model_name, names), key=lambda name: (len(name), name))
    for wanted in [quant] if quant else _DEFAULT_QUANTS:
        as_word = re.compile(rf"(?:^|[-._/]){re.escape(wanted)}(?:$|[-./])", re.IGNORECASE)
        if match := next(filter(as_word.search, models), None):
            return match
    return models[0] if len(models) == 1 and not quant else None


class _Repository:
    def __init__(self, name: str, announce: Callable[[str], None]) -> None:
        self._name = name
        self._announce = announce
        self._folder_name = name.replace("/", "--")
        self._converted = converted_folder() / f"{self._folder_name}-{_CONVERTED_QUANT}.gguf"
        self._files: list[str] = []
        self._revision: str | None = None

    def fetch(self, quant: str) -> Path:
        takes_conversion = quant.upper() in ("", _CONVERTED_QUANT)
        if takes_conversion and self._converted.is_file():
            return self._converted
        if cached := self._cached(quant or _DEFAULT_QUANTS[0]):
            return cached
        try:
            self._list_files()
        except ModelUnavailableError:
            if cached := self._cached(quant):
                return cached
            raise
        if chosen := choose_file(self._files, quant):
            return self._download([part.as_posix() for part in parts_of(Path(chosen))])[0]
        if models := list(filter(is_model_name, self._files)):
            offered = sorted({found[0] if (found := _QUANT.search(name)) else name for name in models})
            problem = f"has no {quant} file" if quant else "has several GGUF files"
            raise ModelUnavailableError(
                f"{self._name} {problem}; write hf:{self._name}:QUANT with one of {', '.join(offered)}"
            )
        if not takes_conversion:
            raise ModelUnavailableError(
                f"{self._name} has no GGUF file, and a conversion gives only {_CONVERTED_QUANT}; "
                f"write hf:{self._name}, or name a repository of GGUF files"
            )
        return self._convert()

    def _cached(self, quant: str) -> Path | None:
        snapshots = Path(constants.HF_HUB_CACHE, f"models--{self._folder_name}", "snapshots").glob("*")
        for snapshot in sorted(snapshots, key=lambda folder: folder.stat().st_mtime, reverse=True):
            names = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*")]
            chosen = choose_file(names, quant)
            if chosen and all(part.is_file() for part in parts_of(snapshot / chosen)):
                return snapshot / chosen
        return None

    def _list_files(self) -> None:
        with self._explained():
            info = huggingface_hub.model_info(self._name, timeout=30)
        self._files = [file.rfilename for file in info.siblings or ()]
        self._revision = info.sha

    def _download(self, names: list[str]) -> list[Path]:
        with self._explained():
            return [self._download_one(name) for name in names]

    def _download_one(self, name: str) -> Path:
        cached = huggingface_hub.try_to_load_from_cache(self._name, name, revision=self._revision)
        if isinstance(cached, str):
            return Path(cached)
        if name in _SETTINGS:
            return Path(huggingface_hub.hf_hub_download(self._name, name, revision=self._revision))
        return download(self._name, name, self._revision, self._announce)

    def _convert(self) -> Path:
        weights = [name for name in self._files if _WEIGHTS.fullmatch(name)]
        try:
            if not weights or _SETTINGS[0] not in self._files:
                raise NotConvertibleError("it has no safetensors model either")
            folder = self._download([name for name in _SETTINGS if name in self._files])[0].parent
            check_convertible(folder)
            self._download(weights)
            self._write_conversion(folder)
        except NotConvertibleError as error:
            raise ModelUnavailableError(
                f"{self._name} has no GGUF file and cannot be converted: {error}; "
                "name a repository of GGUF files"
            ) from None
        except OSError as error:
            raise ModelUnavailableError(
                f"{self._converted} cannot be written ({error.strerror or error}); "
                "free some space, or set TRAPBENCH_CACHE to another folder"
            ) from None
        return self._converted

    def _write_conversion(self, folder: Path) -> None:
        self._converted.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self._converted.with_suffix(".part")
        with FileLock(self._converted.with_suffix(".lock")):
            if self._converted.is_file():  # another run was quicker
                return
            self._announce(f"Converting {self._name} to GGUF, once")
            try:
                convert(folder, unfinished, self._name.partition("/")[2])
                unfinished.replace(self._converted)
            finally:
                unfinished.unlink(missing_ok=True)
        self._announce(f"Converted {self._name} ({size_in_words(self._converted.stat().st_size)})")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub's client passes on the errors of whichever transport it uses
            raise ModelUnavailableError(f"{self._name} cannot be downloaded: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "it is gated; accept its terms on Hugging Face and set HF_TOKEN"
    if isinstance(error, errors.RepositoryNotFoundError):
        return "there is no such repository; check its name, or set HF_TOKEN if it is private"
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set and it is not in the cache; unset the variable"
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code == HTTPStatus.PAYMENT_REQUIRED:
        return (
            "your download allowance at Hugging Face is spent; wait or raise it, and the download will go on"
        )
    if isinstance(error, errors.HfHubHTTPError):
        return (
            f"Hugging Face answered {error.response.status_code}; check your access, or use gguf: and a file"
        )
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}; check the folder {constants.HF_HUB_CACHE} and its free space"
    return f"Hugging Face cannot be reached ({type(error).__name__}); check the connection"
