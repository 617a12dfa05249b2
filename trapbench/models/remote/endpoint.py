"""Where a model's service is, and the credentials that may go there."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from trapbench import __version__
from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import VARIABLE, ModelSpec
from trapbench.models.remote.keys import Scrubber, read_variable
from trapbench.models.remote.services import HOMES, SERVICES

_PASTED_ENDING = re.compile(r"/(chat/completions|responses|messages|api/chat)$")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    host: str
    """With its port, if the address names one."""
    path: str
    query: str

    @classmethod
    def parse(cls, base_url: str) -> "Address":
        parts = urlsplit(base_url)
        host = parts.netloc.rpartition("@")[2].lower()
        return cls(parts.scheme, host, _PASTED_ENDING.sub("", parts.path.rstrip("/")), parts.query)

    @classmethod
    def of(cls, spec: ModelSpec) -> "Address":
        return cls.parse(spec.base_url or SERVICES[spec.provider].base_url)

    @property
    def is_loopback(self) -> bool:
        name = urlsplit(f"//{self.host}").hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    @property
    def origin(self) -> tuple[str, str | None, int]:
        parts = urlsplit(f"//{self.host}")
        name = "127.0.0.1" if parts.hostname in ("localhost", "::1") else parts.hostname
        return self.scheme, name, parts.port or (443 if self.scheme == "https" else 80)

    def url(self, path: str) -> str:
        """A path with a leading slash lies at the server's root, beside "/v1"; any other under the base."""
        at_root = path.startswith("/")
        whole = re.sub(r"/(v1|api)$", "", self.path) + path if at_root else f"{self.path}/{path}"
        query = self.query and ("&" if "?" in path else "?") + self.query
        return f"{self.scheme}://{self.host}{whole}{query}"


@dataclass(frozen=True, slots=True)
class Endpoint:
    address: Address
    headers: dict[str, str] = field(repr=False)
    scrubber: Scrubber
    key_env: str | None
    """The variable whose key is sent, if one is."""

    @classmethod
    def of(cls, spec: ModelSpec) -> "Endpoint":
        """Raises ModelUnavailableError when a key or a header's variable is missing."""
        address = Address.of(spec)
        key_env = spec.api_key_env or _usual_key_env(spec.provider, address)
        key = key_env and _required(key_env)
        headers = {"user-agent": f"trapbench/{__version__}", "content-type": "application/json"}
        headers |= SERVICES[spec.provider].wire.service_headers(key)
        names = {name for value in spec.headers.values() for name in VARIABLE.findall(value)}
        values = {name: _required(name) for name in sorted(names)}
        for name, value in spec.headers.items():
            if not _HEADER_NAME.fullmatch(name) or not value.isprintable():
                raise ModelUnavailableError(f"the header {name!r} cannot be sent; remove its odd characters")
            if name.lower() == "content-length":
                raise ModelUnavailableError(f"the header {name!r} is set for each request; remove it")
            headers[name.lower()] = VARIABLE.sub(lambda match: values[match[1]], value).strip()
        scrubber = Scrubber(secret for secret in (key, *values.values()) if secret)
        return cls(address, headers, scrubber, key_env)


def _usual_key_env(provider: str, address: Address) -> str | None:
    for home in HOMES:
        at_home = home.provider == provider and Address.parse(home.base_url).origin == address.origin
        if at_home and home.key_env and (SERVICES[provider].hosted or read_variable(home.key_env)):
            return home.key_env
    return None


def _required(name: str) -> str:
    value = read_variable(name)
    if value is None:
        raise ModelUnavailableError(f"{name} is not set; set it in the environment or in a .env file here")
    if not (value.isascii() and value.isprintable()):
        raise ModelUnavailableError(f"{name} holds characters that no key has; copy the key again")
    return value
