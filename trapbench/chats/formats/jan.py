"""A thread of Jan: `messages.jsonl`, with its system prompt in `thread.json` beside it."""

from typing import Any

from trapbench.chats.formats.saved import ROLES, CamelCase, Content, Saved, reasoning_text, visible_text
from trapbench.chats.tree import Message, Node, Order, Tree, chain


class _Links(CamelCase):
    parent_id: str | None = None
    active_child_id: str | None = None
    active_root_id: str | None = None


class _Row(Saved):
    id: str
    role: str
    content: Content = ""
    status: str = "ready"
    metadata: _Links | None = None


class _Model(Saved):
    id: str | None = None


class _Assistant(Saved):
    instructions: str = ""
    model: _Model | None = None


class _Thread(Saved):
    title: str | None = None
    assistants: list[_Assistant] = []
    metadata: _Links | None = None
    rows: list[_Row]


def _message(row: _Row) -> Message | None:
    if row.role not in ROLES:
        return None
    said = visible_text(row.content), reasoning_text(row.content)
    return Message(ROLES[row.role], *said, cut=row.status in ("stopped", "error", "pending"))


def _linked(thread: _Thread) -> tuple[dict[str, Node], str | None]:
    """Each message names the child that is shown. Where it does not, that is the newest."""
    nodes, asked = dict[str, Node](), None
    chosen: dict[str | None, str | None] = {None: thread.metadata.active_root_id if thread.metadata else None}
    for row in thread.rows:
        links = row.metadata or _Links()
        # Jan sometimes saves a reply with no parent.
        nodes[row.id] = Node(links.parent_id or (asked if row.role == "assistant" else None), _message(row))
        chosen[row.id], asked = links.active_child_id, row.id if row.role == "user" else asked
    newest = {node.parent: name for name, node in nodes.items()}
    last = None
    for _ in nodes:
        last = chosen[last] if chosen[last] in nodes else newest.get(last, last)
    return nodes, last


def read_jan(rows: Any, beside: Any = None) -> list[Tree]:
    thread = _Thread.model_validate({**(beside if isinstance(beside, dict) else {}), "rows": rows})
    assistant = thread.assistants[0] if thread.assistants else _Assistant()
    told, model = [assistant.instructions], assistant.model.id if assistant.model else None
    if any(row.metadata and row.metadata.parent_id for row in thread.rows):
        return [Tree(thread.title, *_linked(thread), told, model)]
    return [Tree(thread.title, chain(map(_message, thread.rows)), None, told, model, Order.UNKNOWN)]
