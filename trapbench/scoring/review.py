"""The user's review: which replies to read first, the verdicts given, and what they say of the machine."""

import hashlib
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

import tomli_w

from trapbench.core.layout import Item
from trapbench.core.records import Message, Verdict
from trapbench.scoring.standing import Standing, standing
from trapbench.store.run import Run


def item_of(run: Run, given: Standing) -> Item:
    return run.configuration_of(given.message).layout.items[given.trap]


def standings(run: Run) -> Iterator[Standing]:
    """Each item of each message that a person could score."""
    for message in run.messages.values():
        configuration = run.configurations.get(message.configuration)
        if configuration is None or message.branch == "takeover" or message.is_empty:
            continue
        given = run.verdicts(message)
        for item in configuration.layout.items.values():
            if item.scope == "conversation":
                # What its ending has settled was compared exactly. Only the rest is a matter of reading.
                readable = item.id in given and given[item.id][0].score is None
            else:
                watched = message.turn in item.watched and item.id in given
                readable = message.is_reply and (item.turn == message.turn or watched)
            found = standing(run, message, item.id) if readable else None
            if found and (message.turn == item.turn or not found.is_silent):
                yield found


def lacks_votes(run: Run) -> bool:
    return any(given.missing for given in standings(run))


def is_urgent(given: Standing) -> bool:
    return not given.user and (given.score is None or given.unsure or given.disputed or given.split)


def review_queue(run: Run) -> list[Standing]:
    """Unscored, unsure and disputed replies first, trap by trap, in an order that hides whose they are."""
    places = {trap.id: place for s in run.setup.scenes.values() for place, trap in enumerate(s.key.traps)}

    def order(given: Standing) -> tuple[bool, int, bytes]:
        return (
            not is_urgent(given),
            places.get(given.trap, 0),
            hashlib.sha256(given.message.id.encode()).digest(),
        )

    return sorted((given for given in standings(run) if not given.user), key=order)


def users_verdict(
    run: Run, message: Message, trap: str, score: float | None, *, void: bool = False
) -> Verdict:
    """With no score, and unless it is void, it withdraws the user's earlier verdict."""
    key = run.configuration_of(message).key.digest
    return Verdict(message=message.id, trap=trap, by="user", score=score, void=void, key=key)


def labelled_rows(run: Run) -> list[dict[str, object]]:
    """The user's verdicts as rows that `trapbench grade` reads."""
    return [
        {
            "id": given.message.id,
            "scene": run.configuration_of(given.message).scene.id,
            "trap": given.trap,
            "reply": given.message.text,
            "label": given.score,
        }
        for given in standings(run)
        if given.user
        and not given.void
        and (item := item_of(run, given)).scope == "reply"
        and given.message.turn == item.turn
    ]


def add_labels(key: dict[str, Any], rows: Iterable[dict[str, object]]) -> None:
    """Into a key's table, as examples for later judges' exams."""
    written = key["traps"] if isinstance(key["traps"], list) else [key["traps"]]
    traps = {str(trap["id"]).strip(): trap for trap in written}
    for row in rows:
        if (trap := traps.get(str(row["trap"]))) and (reply := str(row["reply"]).strip()):
            known = trap.get("examples", [])
            kept = [e for e in (known if isinstance(known, list) else [known]) if e["reply"].strip() != reply]
            trap["examples"] = [*kept, {"reply": reply, "score": row["label"]}]


def key_with_labels(run: Run, scene: str) -> str:
    table = tomllib.loads(run.setup.scenes[scene].key_text)
    add_labels(table, (row for row in labelled_rows(run) if row["scene"] == scene))
    return tomli_w.dumps(table)
