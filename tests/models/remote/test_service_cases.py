"""What real services do, by their own sources and their users' reports, played through the command.

A case has the `model`, more fields for its `plan`, its role (`as`), `pages` by the ending of their path, and
`rules` that answer a request `q` with number `n` where their `if` holds. `expect` is about the result `r`.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.bench import DATA, verdict
from trapbench.cli.root import trapbench

OK = "Dobrý večer, pane."


def stream(events):
    return "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events)


def usual_answer(path, text):
    if path.endswith("/api/chat"):
        return json.dumps({"message": {"content": text}, "done": True})
    if path.endswith("/messages"):
        said = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}
        return stream([said, {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}])
    return stream([{"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]}, "[DONE]"])


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def do_GET(self):
        pages = [
            page for ending, page in self.server.case.get("pages", {}).items() if self.path.endswith(ending)
        ]
        self.answer(*((200, pages[0]) if pages else (404, "{}")))

    def do_POST(self):
        case, request = self.server.case, json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path.endswith("/api/show"):
            return self.do_GET()
        self.server.requests.append(request)
        for rule in case.get("rules", ()):
            if eval(rule.get("if", "True"), {"q": request, "n": len(self.server.requests)}):
                return self.answer(
                    rule.get("status", 200), stream(rule["events"]) if "events" in rule else rule["body"]
                )
        return self.answer(
            200, usual_answer(self.path, verdict(1, "večer") if "judge" in case.get("as", "") else OK)
        )


def plan_for(bench, case, address):
    entry = {"model": case["model"], "name": "it", "base_url": address, **case.get("plan", {})}
    Path("one.toml").write_text(
        'id = "one"\nprompts.free = "Hraj."\nturns = [{ id = "T1", text = "Ahoj." }]', encoding="utf-8"
    )
    Path("one.key.toml").write_text(
        'scene = "one"\ntraps = [{ id = "T1", kind = "judged", rubric = { 1 = "Yes.", 0 = "No." } }]',
        encoding="utf-8",
    )
    bench.model = lambda call: "###STOP###" if call.turn > 1 else OK
    if case.get("as") == "agent":
        desk = {"data": str(DATA / "tiny-shop"), "tasks": ["0"], "player": bench.entry("customer")}
        return bench.plan(entry, scene="tau-retail", samples=1, **desk)
    if "judge" in case.get("as", ""):
        return bench.plan(scene="one.toml", samples=1, judge=entry | {"trust": True})
    return bench.plan(entry, scene="one.toml", samples=1)


@pytest.mark.parametrize("path", sorted((DATA / "services").glob("*.json")), ids=lambda path: path.stem)
def test_a_service_is_met_as_it_really_behaves(bench, path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.case, server.requests = (case := json.loads(path.read_bytes())), []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            plan = plan_for(bench, case, f"http://127.0.0.1:{server.server_port}/v1")
            command = ["doctor", plan] if case.get("as") == "doctor-judge" else ["run", plan, "--out", "run"]
            output = CliRunner().invoke(trapbench, command, catch_exceptions=False).output
        finally:
            server.shutdown()
    records = [
        json.loads(line)
        for file in Path().glob("run/records.jsonl")
        for line in file.read_bytes().splitlines()
    ]
    result = {
        "requests": server.requests,
        "replies": [
            each
            for each in records
            if each.get("role") == "model" and "making" in each and each["configuration"].startswith("it|")
        ],
        "failure": " ".join(each["reason"] for each in records if each["type"] == "failure"),
        "scores": [each["score"] for each in records if each.get("by") == "judge"],
    }
    assert eval(case["expect"], {"r": result, "json": json}), output
