"""Keeps what is private to the user's machine and network out of a report."""

import re

from trapbench.core.model_spec import HTTP_PROVIDERS, ModelSpec
from trapbench.core.secrets import hiding_keys
from trapbench.core.wording import Words
from trapbench.models.remote.endpoint import Address
from trapbench.models.remote.services import SERVICES
from trapbench.store.run import Run

_PUBLIC = {Address.parse(each.base_url).host for each in SERVICES.values() if each.hosted} | {
    "huggingface.co"
}
_ADDRESS = re.compile(
    r"""\b[a-z]+://(?P<host>[^\s/'"),;]+)[^\s'"),;]* | \[[0-9a-f]*:[0-9a-f:.]+\](?::\d+)?
    | \b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b | (?<![\w:/])[a-z][\w.-]*:\d{4,5}\b
    | \b[\w.-]+\.(?:local|lan|internal|home|corp|arpa)\b | \b[\w.+-]+@[\w-]+\.[\w.-]+
    | (?<![\w./-])(?P<domain>(?:[\w-]+\.)+(?:cz|sk|de|pl|eu|uk|com|net|org|io|ai|app|dev|cloud))\b(?::\d+)?
    | (?<![\w:])[0-9a-f]{1,4}(?::[0-9a-f]{1,4})*::[0-9a-f:]+\b | (?<![\w:/])[a-z][\w.-]*:(?:80|443)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_FOLDERS = re.compile(
    r"""(?<![\w.:/\\])(?:(?:file:)?(?:[A-Za-z]:|~|\\)?[/\\]+"""
    r"""(?:[^\s/\\'"():;]+(?: [^\s/\\'"():;]+){0,3}[/\\]+)+"""
    r"""|(?:[\w.-]+[/\\])+(?=[\w.-]+\.(?:gguf|bin|safetensors|json|py)\b))"""
)


def _own_host(spec: ModelSpec) -> str | None:
    host = Address.of(spec).host if spec.provider in HTTP_PROVIDERS else None
    return None if host in _PUBLIC else host


def _is_public(found: re.Match[str]) -> bool:
    name = found["host"] or found["domain"]
    return bool(name) and any(f".{host}".endswith(f".{name}") for host in _PUBLIC)


def fit_to_publish(text: str, run: Run, say: Words) -> str:
    """For words that are not ours: an error's, or a server's. A file keeps its name, without its folders."""
    label, entries = say("a private address"), run.setup.plan.entries
    for spec in entries:
        text = text.replace(spec.target, spec.public_model.partition(":")[2])
    text = _ADDRESS.sub(lambda found: found[0] if _is_public(found) else label, hiding_keys(text))
    hosts = {
        name for host in filter(None, map(_own_host, entries)) for name in (host, re.sub(r":\d+$", "", host))
    }
    for host in sorted(hosts, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.-]){re.escape(host)}(?![\w-])", label, text, flags=re.IGNORECASE)
    return _FOLDERS.sub("", text)
