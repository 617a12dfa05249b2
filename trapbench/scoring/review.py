"""The user's review: which replies to read first, the verdicts given, and what they say of the machine."""

import hashlib
import tomllib
from collections import Counter
from collections.abc import Iterator

import tomli_w

from trapbench.core.key import Trap
from trapbench.core.records import Message, Verdict
from trapbench.scoring.standing import Standing, standing
from trapbench.store.run import Run


def trap_of(run: Run, item: Standing) -> Trap:
    row = run.configurations[item.message.configuration]
    return row.key.traps[0] if row.scene.desk else row.key.trap_by_id[item.trap]


def standings(run: Run) -> Iterator[Standing]:
    """Each trap of each reply that a person could score."""
    for message in run.messages.values():
        row = run.configurations.get(message.configuration)
        if row is None or message.branch == "takeover":
            continue
        given = run.verdicts(message)
        if row.scene.desk:
            # The database is compared exactly; only assertions are a matter of reading.
            if message.turn in given and given[message.turn][0].score is None:
                yield standing(run, message, message.turn)
        elif message.role == "model" and not message.is_empty:
            for trap in row.key.traps:
                watched = trap.watch and message.turn in trap.watch.turns and trap.id in given
                if trap.turn == message.turn or watched:
                    yield standing(run, message, trap.id)


def is_urgent(item: Standing) -> bool:
    return not item.user and (item.score is None or item.unsure or item.disputed)


def review_queue(run: Run) -> list[Standing]:
    """Unscored, unsure and disputed replies first, trap by trap, in an order that hides whose they are."""
    places = {trap.id: place for s in run.setup.scenes.values() for place, trap in enumerate(s.key.traps)}

    def order(item: Standing) -> tuple[bool, int, bytes]:
        return (
            not is_urgent(item),
            places.get(item.trap, 0),
            hashlib.sha256(item.message.id.encode()).digest(),
        )

    return sorted((item for item in standings(run) if not item.user), key=order)


def users_verdict(run: Run, message: Message, trap: str, score: float | None) -> Verdict:
    """With no score, it withdraws the user's earlier verdict."""
    key = run.configurations[message.configuration].key.digest
    return Verdict(message=message.id, trap=trap, by="user", score=score, key=key)


def agreement_with_user(run: Run) -> dict[str, tuple[int, int]]:
    """For "rule" and "judge": on how many of how many reviewed replies they gave the user's score."""
    agreed: Counter[str] = Counter()
    compared: Counter[str] = Counter()
    for item in standings(run):
        for verdict in (item.rule, item.judge):
            if item.user and not item.user.who and verdict and verdict.score is not None:
                compared[verdict.by] += 1
                agreed[verdict.by] += verdict.score == item.user.score
    return {author: (agreed[author], count) for author, count in compared.items()}


def labelled_rows(run: Run) -> list[dict[str, object]]:
    """The user's verdicts as rows that `trapbench grade` reads."""
    return [
        {
            "id": item.message.id,
            "scene": row.scene.id,
            "trap": item.trap,
            "reply": item.message.text,
            "label": item.score,
        }
        for item in standings(run)
        if item.user and not (row := run.configurations[item.message.configuration]).scene.desk
        if item.message.turn == trap_of(run, item).turn
    ]


def key_with_labels(run: Run, scene: str) -> str:
    """The text of the scene's key with the user's verdicts among its examples, for later judges' exams."""
    table = tomllib.loads(run.setup.scenes[scene].key_text)
    written = table["traps"] if isinstance(table["traps"], list) else [table["traps"]]
    traps = {str(trap["id"]).strip(): trap for trap in written}
    for row in labelled_rows(run):
        if row["scene"] == scene and str(row["reply"]).strip():
            trap = traps[str(row["trap"])]
            known = trap.get("examples", [])
            kept = [e for e in (known if isinstance(known, list) else [known]) if e["reply"] != row["reply"]]
            trap["examples"] = [*kept, {"reply": row["reply"], "score": row["label"]}]
    return tomli_w.dumps(table)
