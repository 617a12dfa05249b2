"""The peer of services.py: the same calls in Inspect AI, all at once, judging overlapped, no display."""

import asyncio
import sys
import tomllib
from pathlib import Path

from inspect_ai import Task
from inspect_ai import eval as evaluate
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, get_model
from inspect_ai.solver import solver

JUDGED = ("T3", "T4", "T5", "T6", "T7", "T8", "T9", "T9", "T10")  # T9 twice, for the watch
scene_path, base_url, *names = sys.argv[1:]
scene = tomllib.loads(Path(scene_path).read_text(encoding="utf-8"))


def model(name):
    config = GenerateConfig(max_connections=1000)
    return get_model(f"openai-api/fake/{name}", base_url=base_url, api_key="none", config=config, stream=True)


@solver
def play():
    judge = model("judge")

    async def solve(state, generate):
        state.messages, verdicts = [ChatMessageSystem(content=scene["prompts"]["free"])], []
        for turn in scene["turns"]:
            state.messages.append(ChatMessageUser(content=turn["text"]))
            state = await generate(state)
            for _ in range(JUDGED.count(turn["id"])):
                verdicts.append(
                    asyncio.create_task(judge.generate("\n".join(m.text for m in state.messages)))
                )
        await asyncio.gather(*verdicts)
        return state

    return solve


task = Task(dataset=[Sample(input="-", id=number) for number in range(1, 6)], solver=play())
settings = {"max_tasks": len(names), "max_samples": 1000, "display": "none", "log_realtime": False}
logs = evaluate(task, model=[model(name) for name in names], log_dir="inspect-logs", **settings)
sys.exit(next((str(log.error) for log in logs if log.status != "success"), 0))
