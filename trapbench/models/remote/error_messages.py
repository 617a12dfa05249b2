"""Turns a fault that will not pass into one line that says what to do."""

from trapbench.core.errors import CallFailedError, ContextFullError, ModelError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.text import one_line
from trapbench.models.remote.endpoint import Endpoint
from trapbench.models.remote.faults import FaultError, Kind
from trapbench.models.remote.services import SERVICES

_STOP_THE_MODEL = {
    Kind.KEY: "{host} refused access{said}; {fix_key}",
    Kind.CREDIT: "the credit or quota at {host} is spent{said}; add credit or wait, then resume",
    Kind.LONG_WAIT: "{host} asks for a wait of {wait}{said}; resume after that",
    Kind.NOT_FOUND: '{host} does not know the model "{model}" or the path{said}; {fix_name}',
    Kind.NO_TOOLS: "this model cannot call tools at {host}{said}; choose one that can, or turn them on there",
    Kind.NO_MEMORY: "{host} has too little memory{said}; lower `context` in the plan or take a smaller model",
    Kind.MOVED: "{host} redirects elsewhere{said}; if you trust that address, put it in base_url",
    Kind.CERTIFICATE: "no secure connection to {host}{said}; check base_url, or set SSL_CERT_FILE",
    Kind.UNREACHABLE: "cannot reach a model service at {host}{said}; {fix_address}, then resume",
}
_STOP_THE_CALL = {
    Kind.OVERFLOW: "the conversation no longer fits the model's context{said}; {fix_context}",
    Kind.REJECTED: "{host} rejected the request{said}; check this model's fields in the plan",
    Kind.DEAR_CAP: "the credit at {host} does not cover this call's token cap{said}; add credit, then resume",
    Kind.UNPARSED_THOUGHT: (
        "the server's reasoning parser is off: a thought came with no marks, so the reply cannot be told "
        "from it{said}; turn the parser on at {host}, then resume"
    ),
    Kind.UNPARSED_CALL: (
        "the model's tool calls came as text, so the server's tool parser is off or does not fit it{said}; "
        "set one at {host}, then resume"
    ),
    Kind.UNDECODED: (
        "the server's decoding is broken: it sent raw tokens in place of text{said}; mend it at {host} or "
        "take another host, then resume"
    ),
    Kind.UNREADABLE: (
        "llama-server could not read what the model wrote{said}; update it, or play the file as gguf: with "
        'engine = "llama-cpp-python"'
    ),
    Kind.ENDLESS: "the reply from {host} was cut{said}; lower the reasoning level or raise `timeout`",
    Kind.FINAL: "{host} failed and asks not to be tried again now{said}; resume later",
}
_KEEPS_FAILING = "{host} keeps failing{said}; resume later"
_CONTEXT_FIXES = {
    "ollama": "raise `context` in the plan",
    "lmstudio": "load the model with a larger context length in LM Studio",
    "server": "raise the server's context (llama-server -c, vLLM --max-model-len) or lower max_tokens",
}


def quoted(fault: FaultError, endpoint: Endpoint) -> str:
    """The service's own words, safe to show."""
    status = f"HTTP {fault.status}" if fault.status else ""
    return one_line(": ".join(filter(None, (status, endpoint.scrubber.message(fault.detail)))), 240)


def explain(fault: FaultError, spec: ModelSpec, endpoint: Endpoint, *, hopeless: bool = False) -> ModelError:
    """`hopeless` stops the whole model for a fault that would otherwise stop one call."""
    template = _STOP_THE_MODEL.get(fault.kind) or _STOP_THE_CALL.get(fault.kind, _KEEPS_FAILING)
    said = quoted(fault, endpoint)
    hosted = SERVICES[spec.provider].hosted and not spec.base_url
    minutes = round((fault.wait or 0) / 60)
    message = template.format(
        host=endpoint.address.host,
        model=spec.target,
        said=said and f" ({said})",
        wait=f"{minutes} minutes" if minutes < 120 else f"{round(minutes / 60)} hours",
        fix_key=f"check the key in {endpoint.key_env}"
        if endpoint.key_env
        else "no key was sent, so name its variable in api_key_env",
        fix_name=_fix_name(spec),
        fix_address="check the network" if hosted else "start the server or correct base_url",
        fix_context=_CONTEXT_FIXES.get(spec.provider, "lower max_tokens or take a model with a larger one"),
    )
    if hopeless or fault.kind in _STOP_THE_MODEL:
        return ModelUnavailableError(one_line(message))
    return (ContextFullError if fault.kind is Kind.OVERFLOW else CallFailedError)(one_line(message))


def _fix_name(spec: ModelSpec) -> str:
    if spec.provider == "ollama":
        return f"check the name, or run: ollama pull {spec.target}"
    return "check the name with `trapbench models`" + (
        ", and base_url (most end in /v1)" if spec.base_url else ""
    )
