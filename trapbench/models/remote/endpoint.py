"""Where a model's service is, and the credentials that may go there."""

import hashlib
import ipaddress
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from trapbench import __version__
from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.secrets import VARIABLE
from trapbench.models.remote.consent import Sending, consents, give_consent
from trapbench.models.remote.keys import Scrubber, read_variable
from trapbench.models.remote.services import HOMES, SERVICES

_PASTED_ENDING = re.compile(r"/(chat/completions|responses|messages|api/chat)$")
_SHORTEST_KEY = 20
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

    @property
    def is_private(self) -> bool:
        """On this machine, or on a home or office network."""
        name = self.origin[1] or ""
        try:
            return not ipaddress.ip_address(name).is_global
        except ValueError:
            return "." not in name or name.endswith((".local", ".lan", ".home", ".internal", ".home.arpa"))

    @property
    def site(self) -> str:
        """Its origin as text, with no way to write one origin twice."""
        scheme, name, port = self.origin
        return f"{scheme}://{f'[{name}]' if ':' in str(name) else name}:{port}"

    @property
    def server(self) -> str:
        """The same for all the ways to write one server's address."""
        choices = sorted(
            part for part in self.query.split("&") if part and not part.startswith("api-version=")
        )
        return "?".join([self.site + self.path.removesuffix("/v1"), *choices])

    @property
    def code(self) -> str:
        return hashlib.sha256(self.server.encode("utf-8", "replace")).hexdigest()[:8]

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
        """Raises ModelUnavailableError when a secret is missing, or may not go there."""
        address = Address.of(spec)
        for sending in unconsented([spec]):
            raise ModelUnavailableError(sending.refusal)
        key_env = spec.api_key_env or _usual_key_env(spec.provider, address)
        key = key_env and _required(key_env)
        headers = _usual_headers(spec, key)
        values = {name: _required(name) for name in _header_variables(spec)}
        for name, value in spec.headers.items():
            if not _HEADER_NAME.fullmatch(name) or not value.isprintable():
                raise ModelUnavailableError(f"the header {name!r} cannot be sent; remove its odd characters")
            if name.lower() == "content-length":
                raise ModelUnavailableError(f"the header {name!r} is set for each request; remove it")
            headers[name.lower()] = VARIABLE.sub(lambda match: values[match[1]], value).strip()
        scrubber = Scrubber(secret for secret in (key, *values.values()) if secret)
        return cls(address, headers, scrubber, key_env)

    @classmethod
    def own(cls, spec: ModelSpec, key: str) -> "Endpoint":
        """Of a server that we have started, with the key that we gave it."""
        return cls(Address.of(spec), _usual_headers(spec, key), Scrubber([key]), None)


def _usual_headers(spec: ModelSpec, key: str | None) -> dict[str, str]:
    headers = {"user-agent": f"trapbench/{__version__}", "content-type": "application/json"}
    return headers | SERVICES[spec.provider].wire.service_headers(key)


def _header_variables(spec: ModelSpec) -> list[str]:
    return sorted({name for value in spec.headers.values() for name in VARIABLE.findall(value)})


def secrets_of(spec: ModelSpec) -> list[Sending]:
    """The variables that a plan's entry names for sending. A provider's own key at its own host is none."""
    if spec.provider not in SERVICES:
        return []
    site = Address.of(spec).site
    at_home = {home.key_env for home in HOMES if Address.parse(home.base_url).site == site}
    named = dict.fromkeys(filter(None, [spec.api_key_env, *_header_variables(spec)]))
    return [Sending(variable, site) for variable in named if variable not in at_home]


def unconsented(specs: Iterable[ModelSpec]) -> list[Sending]:
    wanted = dict.fromkeys(sending for spec in specs for sending in secrets_of(spec))
    given = consents() if wanted else set()
    return [sending for sending in wanted if sending not in given]


def consent_to(specs: Iterable[ModelSpec]) -> None:
    """For entries that the user has written or named, and never for those that came with a run."""
    give_consent(unconsented(specs))


def _usual_key_env(provider: str, address: Address) -> str | None:
    for home in HOMES:
        at_home = home.provider == provider and Address.parse(home.base_url).origin == address.origin
        if at_home and home.key_env and (SERVICES[provider].hosted or read_variable(home.key_env)):
            return home.key_env
    return None


def _required(name: str) -> str:
    value = read_variable(name)
    if value is None:
        # A name in small letters may be a key of a form that we do not know.
        shown = name if name.isupper() or len(name) < _SHORTEST_KEY else "The variable that the plan names"
        raise ModelUnavailableError(f"{shown} is not set; set it in the environment or in a .env file here")
    if not (value.isascii() and value.isprintable()):
        raise ModelUnavailableError(f"{name} holds characters that no key has; copy the key again")
    return value
