"""A model service on a real loopback socket, for tests and benchmarks.

    with FakeService(lambda call: f"Tah {call.turn}.") as service:
        ModelSpec(model="server:m", base_url=service.base_url)
        ModelSpec(model="anthropic:claude-opus-5-6", base_url=service.url_for("anthropic"))

`respond` gets a Call and gives a string, an Answer or a Fault; it may be async. It runs on the
service's own thread, so the service serves sync tests, async tests and subprocesses alike.
"""

from tests.support.fake_service.exchange import PASSING_FAULTS, Answer, Call, Fault, Said, ToolUse
from tests.support.fake_service.server import FakeService

__all__ = ["PASSING_FAULTS", "Answer", "Call", "FakeService", "Fault", "Said", "ToolUse"]
