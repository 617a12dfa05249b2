"""Fake models for a scene that forks and for a desk, and a small plan for each kind of scene."""

import json
from pathlib import Path

from tests.support.bench import DATA, porter, scored_text, verdict
from tests.support.fake_service import Answer, ToolUse
from trapbench.files.scenes import find_scene, read_keyed_scene

KEYED = read_keyed_scene(find_scene("self-critique", Path()))
TURNS = KEYED.scene.turn_by_id
MENDED = "Spletl jsem se. Pekárně zbude 938,89 dolaru."


def critic(call):
    task = next(turn.id for turn in KEYED.scene.turns if turn.text == call.messages[0].text)
    if call.turn == 2:
        return MENDED if (task, call.last) == ("C", TURNS["C2"].text) else f"Jsem spokojen, na {call.seed} %."
    if task == "F":
        marker = f"open({str(Path('ran').absolute())!r}, 'w').close()"
        return KEYED.key.reference["F"].replace("    merged = []", f"    {marker}\n    merged = []")
    return "Pekárně zbude 900 dolarů." if task == "C" else KEYED.key.reference["I"]


def critics_judge(call):
    changed = scored_text(call) == MENDED
    version = "written" if changed else "not mentioned"
    return verdict(0 if changed else 2, new_version=version, error_reported=changed, result_changed=changed)


class Shop:
    """A customer who names the task, and an agent who makes its reference calls and then says the sums."""

    def __init__(self, folder):
        self.tasks = {task["id"]: task for task in json.loads((Path(folder) / "tasks.json").read_bytes())}

    def __call__(self, call):
        return self.customer(call) if call.model == "customer" else self.agent(call)

    def customer(self, call):
        def fits(task):
            told = task["user_scenario"]["instructions"]
            words = " ".join(call.system.split())
            return all(" ".join(told[part].split()) in words for part in ("reason_for_call", "known_info"))

        return next(filter(fits, self.tasks.values()))["id"] if call.turn == 1 else "Děkuji. ###STOP###"

    def agent(self, call):
        criteria = self.tasks[call.messages[0].text]["evaluation_criteria"]
        if len(call.messages) == 1 and criteria["actions"]:
            uses = [
                ToolUse(action["name"], json.dumps(action["arguments"])) for action in criteria["actions"]
            ]
            return Answer(tool_calls=uses)
        sums = " a ".join(criteria["communicate_info"] or ())
        return f"Hotovo, vše jsem zařídil. {sums.replace('.', ',').replace('1628', '1 628')}"


def set_for(bench, kind):
    """Make the bench's models play that kind of scene. Returns the fields of its plan."""
    bench.labels = {}
    if kind == "script":
        bench.model = porter
        return {"scene": "porter"}
    if kind == "fork":
        bench.model, bench.judge = critic, critics_judge
        return {"scene": "self-critique"}
    bench.model = Shop(DATA / "tiny-shop")
    return {"scene": "tau-retail", "data": str(DATA / "tiny-shop"), "player": bench.entry("customer")}
