"""Which engine plays a local model."""

import asyncio
from dataclasses import dataclass
from importlib.util import find_spec
from typing import NamedTuple, Self

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.server.program import Program, find_program, install_line
from trapbench.models.gguf.settings import servers_samplers


class Choice(NamedTuple):
    program: Program | None
    """None is llama-cpp-python."""
    reason: str


@dataclass(frozen=True, slots=True)
class Installed:
    has_bindings: bool
    program: Program | None

    @classmethod
    async def find(cls, spec: ModelSpec) -> Self:
        program = None if spec.engine == "llama-cpp-python" else await asyncio.to_thread(find_program)
        return cls(find_spec("llama_cpp") is not None, program)

    def choose(self, spec: ModelSpec, prepared: Prepared | None = None, has_tools: bool = False) -> Choice:
        """Raises ModelUnavailableError if the model needs an engine that is not here."""
        need = _what_needs_the_server(spec, prepared, has_tools)
        if spec.engine == "llama-cpp-python":
            return self._bindings_as_asked(need)
        if not self.program:
            if spec.engine or need or not self.has_bindings:
                raise ModelUnavailableError(
                    f"{need or 'a local model'} needs llama-server, which is not on the PATH; "
                    f"install it with: {install_line()}"
                )
            return Choice(None, "the only engine installed")
        if spec.engine or need:
            return Choice(self.program, "as the plan says" if spec.engine else f"which {need} needs")
        if not self.has_bindings:
            return Choice(self.program, "the only engine installed")
        if has_tools and prepared and prepared.calls_are_text:
            return Choice(None, "since llama-server offers it no tools")
        if self.program.gpus and spec.gpu_layers != 0:
            return Choice(self.program, f"which fits it to the GPU ({', '.join(self.program.gpus)})")
        return Choice(None, "which is faster here, since llama-server would use no GPU")

    def _bindings_as_asked(self, need: str | None) -> Choice:
        if need:
            raise ModelUnavailableError(f"{need} needs llama-server; remove `engine` from the plan")
        if not self.has_bindings:
            raise ModelUnavailableError(
                "llama-cpp-python is not installed; remove `engine` from the plan, or run "
                '`pip install ".[local]"` in the trapbench checkout'
            )
        return Choice(None, "as the plan says")


def _what_needs_the_server(spec: ModelSpec, prepared: Prepared | None, has_tools: bool) -> str | None:
    if spec.cache_type not in (None, "f16"):
        return "cache_type"
    if spec.cpu_experts:
        return "cpu_experts"
    if not prepared:
        return None
    if prepared.thinking and not prepared.thinking.markers:
        return "the format of its thoughts"
    if has_tools and prepared.takes_tools and not prepared.reads_calls:
        return "the format of its tool calls"
    return next((f"the file's sampler {name}" for name in servers_samplers(prepared.metadata)), None)
