"""What each model of a run will be asked."""

from collections.abc import Sequence

from trapbench.core.setup import Configuration
from trapbench.models.protocol import Workload

DESK_REPLIES = 40
AT_ONCE = {"ollama": 4, "lmstudio": 4}
"""These serve a few requests and queue the rest, where they would look stalled."""
USUAL_AT_ONCE = 64


def at_once(row: Configuration) -> int:
    return row.spec.concurrency or AT_ONCE.get(row.spec.provider, USUAL_AT_ONCE)


def workload_of(rows: Sequence[Configuration], desk_text: str = "", resamples: int = 0) -> Workload:
    """`desk_text` is a desk's policy and tools, if one of the rows plays at it."""
    texts, replies = [], 1
    for row in rows:
        prompt = row.scene.prompts[row.prompt]
        if row.scene.desk:
            texts.append(f"{prompt}\n{desk_text}")
            replies = max(replies, DESK_REPLIES)
        for path in (row.scene.paths[ending] for ending in row.scene.endings):
            texts.append("\n".join([prompt, *(turn.text for turn in path)]))
            replies = max(replies, len(path))
    conversations = sum(min(at_once(row), max(len(row.conversations), resamples)) for row in rows)
    return Workload(
        conversations, max(texts, key=len), replies, tuple(dict.fromkeys(row.level for row in rows))
    )
