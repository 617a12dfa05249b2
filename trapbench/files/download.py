"""Downloads a file whose hash is known."""

import hashlib
from collections.abc import Callable

from trapbench.core.errors import InputError
from trapbench.core.text import one_line

_SILENCE_SECONDS = 60


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def download(
    address: str, expected_hash: str, max_bytes: int, hash_of: Callable[[bytes], str] = sha256
) -> bytes:
    import httpx  # late, since most commands download nothing

    received = bytearray()
    try:
        with httpx.stream("GET", address, follow_redirects=True, timeout=_SILENCE_SECONDS) as response:
            if not response.is_success:
                raise InputError(f"{address}: the server answered {response.status_code}")
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > max_bytes:
                    raise InputError(f"{address}: what came is not the expected file (it is too large)")
    except httpx.HTTPError as error:
        cause = one_line(str(error), 200) or type(error).__name__
        raise InputError(f"{address}: the download failed ({cause})") from error
    content = bytes(received)
    if hash_of(content) != expected_hash:
        raise InputError(f"{address}: what came is not the expected file (its hash differs)")
    return content
