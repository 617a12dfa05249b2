"""Reads a GGUF file's header without its weights.

The `gguf` package's reader builds an array for every token, which takes many seconds.
"""

import math
import mmap
import struct
from pathlib import Path
from typing import Any

from gguf.constants import GGML_QUANT_SIZES, GGUFValueType

from trapbench.core.errors import ModelUnavailableError
from trapbench.models.gguf.finder import parts_of

_SCALARS = {
    GGUFValueType.UINT8: "<B",
    GGUFValueType.INT8: "<b",
    GGUFValueType.UINT16: "<H",
    GGUFValueType.INT16: "<h",
    GGUFValueType.UINT32: "<I",
    GGUFValueType.INT32: "<i",
    GGUFValueType.UINT64: "<Q",
    GGUFValueType.INT64: "<q",
    GGUFValueType.FLOAT32: "<f",
    GGUFValueType.FLOAT64: "<d",
    GGUFValueType.BOOL: "<?",
}
_VERSIONS = (2, 3)
_LENGTH = struct.Struct("<Q")
_COMPANIONS = ("clip", "eagle3", "dflash", "dspark", "gemma4-assistant")
TOKENS, TOKEN_TYPES = "tokenizer.ggml.tokens", "tokenizer.ggml.token_type"


def read_metadata(path: Path) -> dict[str, Any]:
    """The settings of a model whose every part is whole. Of its arrays, only the tokens and their types."""
    first, *_ = [_read_part(part) for part in parts_of(path)]
    if (architecture := first.get("general.architecture")) in _COMPANIONS:
        raise ModelUnavailableError(
            f"{path} is no model, but a draft or a projector that goes with one ({architecture}); "
            "name the model's own file"
        )
    return first


def _read_part(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise ModelUnavailableError(f"{path} is not a GGUF file; download it again, or name another")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                return _Reader(path, data).read()
    except FileNotFoundError:
        raise ModelUnavailableError(
            f"there is no file {path}; check the path, or see `trapbench models` for the files found here"
        ) from None
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise ModelUnavailableError(f"{path} cannot be read ({cause}); name a .gguf file") from None
    except (struct.error, ValueError, OverflowError, RecursionError):
        raise ModelUnavailableError(f"{path} is cut off or damaged; download it again") from None


class _Reader:
    def __init__(self, path: Path, data: mmap.mmap) -> None:
        self._path = path
        self._data = data
        self._position = len(b"GGUF")

    def read(self) -> dict[str, Any]:
        if self._number("<I") not in _VERSIONS:
            raise ModelUnavailableError(f"{self._path} is in a GGUF version that llama.cpp does not read")
        tensors, settings = self._number("<Q"), self._number("<Q")
        metadata = dict(self._setting() for _ in range(settings))
        weights = max((self._end_of_tensor() for _ in range(tensors)), default=0)
        padding = -self._position % (metadata.get("general.alignment") or 32) if tensors else 0
        whole = self._position + padding + weights
        if len(self._data) < whole:
            raise ModelUnavailableError(
                f"{self._path} is cut off: it has {len(self._data):,} of {whole:,} bytes; download it again"
            )
        return {name: value for name, value in metadata.items() if value is not None}

    def _number(self, layout: str) -> Any:
        (value,) = struct.unpack_from(layout, self._data, self._position)
        self._position += struct.calcsize(layout)
        return value

    def _kind(self) -> GGUFValueType:
        return GGUFValueType(self._number("<I"))

    def _string(self) -> str:
        length = self._number("<Q")
        self._position += length
        if self._position > len(self._data):
            raise ValueError("a string runs past the end")
        return self._data[self._position - length : self._position].decode("utf-8", errors="replace")

    def _setting(self) -> tuple[str, Any]:
        name, kind = self._string(), self._kind()
        if kind == GGUFValueType.ARRAY and name in (TOKENS, TOKEN_TYPES):
            kind = self._kind()
            return name, [self._value(kind) for _ in range(self._number("<Q"))]
        return name, self._value(kind)

    def _value(self, kind: GGUFValueType) -> Any:
        if kind == GGUFValueType.STRING:
            return self._string()
        if kind == GGUFValueType.ARRAY:
            self._skip_array(self._kind(), self._number("<Q"))
            return None
        return self._number(_SCALARS[kind])

    def _skip_array(self, kind: GGUFValueType, count: int) -> None:
        if kind in _SCALARS:
            self._position += count * struct.calcsize(_SCALARS[kind])
        elif kind == GGUFValueType.STRING:
            for _ in range(count):
                self._position += _LENGTH.size + _LENGTH.unpack_from(self._data, self._position)[0]
        else:
            for _ in range(count):
                self._value(kind)

    def _end_of_tensor(self) -> int:
        self._string()
        elements = math.prod(self._number("<Q") for _ in range(self._number("<I")))
        # A type that is newer than the `gguf` package is left for llama.cpp to check.
        block, block_bytes = GGML_QUANT_SIZES.get(self._number("<I"), (1, 0))
        return int(self._number("<Q") + elements // block * block_bytes)
