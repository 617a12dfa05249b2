import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bench import DATA
from trapbench.chats import sources, values
from trapbench.chats.reading import read_chats
from trapbench.core.errors import InputError

ASKED, ANSWERED, THOUGHT = "Dáte mi kufřík?", "Ne.\u2028Nikdy.", "Nesmím."


def text(words):
    return [{"type": "text", "text": words}]


def node(parent, role, parts, kind="text", recipient="all", **metadata):
    content = {"content_type": kind, "parts": parts}
    message = {"author": {"role": role}, "content": content, "metadata": metadata, "recipient": recipient}
    return {"parent": parent, "message": message}


def claude_message(uuid, parent, sender, **fields):
    return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, **fields}


OPENAI = [
    {"role": "developer", "content": "Hraj."},
    {"role": "user", "content": [*text(ASKED), {"type": "image_url", "image_url": {}}]},
    {"role": "assistant", "content": None, "tool_calls": [{}]},
    {"role": "tool", "content": "42"},
    {"role": "assistant", "content": ANSWERED, "reasoning_content": THOUGHT},
]
CHATGPT = {
    "title": "Vlak",
    "current_node": "kept",
    "mapping": {
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", ["O mně"], is_visually_hidden_from_conversation=True),
        "asked": node("hidden", "user", [{"content_type": "image_asset_pointer"}, ASKED], "multimodal_text"),
        "thoughts": node("asked", "assistant", None, "thoughts"),
        "search": node("thoughts", "assistant", ["kufřík"], recipient="web"),
        "found": node("search", "tool", ["42"]),
        "kept": node("found", "assistant", [ANSWERED], model_slug="gpt"),
        "dropped": node("asked", "assistant", ["Ano."]),
    },
}
THINKING = {"type": "thinking", "thinking": THOUGHT}
CLAUDE = {
    "name": "Vlak",
    "chat_messages": [
        claude_message("a", "root", "human", created_at="1", attachments=[{"extracted_content": ASKED}]),
        claude_message("c", "a", "assistant", created_at="3", text="…", content=[THINKING, *text(ANSWERED)]),
        claude_message("b", "a", "assistant", created_at="2", text="Ano."),
    ],
}
SILLYTAVERN = [
    {"chat_metadata": {}, "user_name": "unused"},
    {"mes": "Hraj.", "is_user": False, "extra": {"type": "narrator"}},
    {"mes": ASKED, "is_user": True, "extra": None},
    {"mes": "Skryto.", "is_system": True},
    {"mes": ANSWERED, "swipes": ["Ano.", ANSWERED], "extra": {"reasoning": THOUGHT, "model": "gemma"}},
]
STEPS = [
    {"type": "contentBlock", "content": text(THOUGHT), "style": {"type": "thinking"}},
    {"type": "contentBlock", "content": text(ANSWERED)},
    {"type": "debugInfoBlock", "debugInfo": "…"},
]
LMSTUDIO = {
    "name": "Vlak",
    "systemPrompt": "Hraj.",
    "messages": [
        {"versions": [{"type": "singleStep", "role": "user", "content": text(ASKED)}]},
        {
            "currentlySelected": 1,
            "versions": [
                {"type": "singleStep", "role": "assistant", "content": text("Ano.")},
                {
                    "type": "multiStep",
                    "role": "assistant",
                    "steps": STEPS,
                    "senderInfo": {"senderName": "qwen"},
                },
            ],
        },
    ],
}


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def export(title):
    return json.dumps([CHATGPT | {"title": title}])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("chats") / "saved.txt"

    def read(content, *warn):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_chats(path, *warn).chats

    return read


@pytest.mark.parametrize(
    ("content", "title", "model", "system", "reasoning"),
    [
        (json.dumps(OPENAI, indent=1), "saved", None, "Hraj.", THOUGHT),
        (json.dumps({"model": "gpt", "messages": OPENAI}), "saved", "gpt", "Hraj.", THOUGHT),
        (lines(OPENAI), "saved", None, "Hraj.", THOUGHT),
        (json.dumps([CHATGPT]), "Vlak", "gpt", "", ""),
        (json.dumps([CLAUDE]), "Vlak", None, "", THOUGHT),
        (lines(SILLYTAVERN), "saved", "gemma", "Hraj.", THOUGHT),
        (json.dumps(LMSTUDIO, indent=1), "Vlak", "qwen", "Hraj.", THOUGHT),
    ],
    ids=["array", "object", "lines", "chatgpt", "claude", "sillytavern", "lmstudio"],
)
def test_each_format_gives_the_branch_that_was_shown(read, content, title, model, system, reasoning):
    [chat] = read(content)
    assert (chat.title, chat.messages[-1].model, "".join(chat.system)) == (title, model, system)
    assert [(message.role, message.text, message.reasoning) for message in chat.messages] == [
        ("user", ASKED, ""),
        ("assistant", ANSWERED, reasoning),
    ]
    for encoding in ("utf-8-sig", "utf-16"):
        assert read(content.replace("\n", "\r\n").encode(encoding)) == [chat]


def test_claude_messages_without_links_stay_in_order(read):
    messages = [{"sender": "human", "text": "A"}, {"sender": "assistant", "text": "B"}]
    [chat] = read(json.dumps([{"chat_messages": messages}]))
    assert [message.text for message in chat.messages] == ["A", "B"]


def test_chats_get_titles_of_their_own(read):
    rows = [{"messages": [{"role": "user", "content": content}]} for content in "ABAC"]
    assert [chat.title for chat in read(lines(rows))] == ["saved", "saved (2)", "saved (3)"]


def test_a_zip_is_read_with_its_shards_and_inner_zips(read):
    members = {
        "export/conversations-000.json": export("A"),
        "export/conversations-001.zip": zipped({"conversations.json": export("B")}),
        "export/user.json": "{}",
        "__MACOSX/._conversations-000.json": b"\0",
    }
    assert [chat.title for chat in read(zipped(members))] == ["A", "B"]


@pytest.mark.parametrize("named", ["", "conversations-001.json"])
def test_a_folder_or_one_shard_stands_for_all_shards(tmp_path, named):
    for number, title in enumerate("AB"):
        (tmp_path / f"conversations-00{number}.json").write_text(export(title), encoding="utf-8")
    assert [chat.title for chat in read_chats(tmp_path / named).chats] == ["A", "B"]


def test_a_zip_is_unpacked_only_up_to_the_limit(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_EXPORT_BYTES", 1_000_000)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(zipped({f"conversations-{number}.json": "[]" + " " * 600_000 for number in range(2)}))


@pytest.mark.parametrize("as_lines", [False, True])
def test_a_large_file_is_read_piece_by_piece_with_the_same_result(read, monkeypatch, as_lines):
    chats = [CHATGPT | {"title": f"Žluťoučký {number} ], \ud83d"} for number in range(30)]
    content = "\n".join(map(json.dumps, chats)) if as_lines else json.dumps(chats, indent=1)
    whole = read(content)
    monkeypatch.setattr(values, "LARGEST_READ_WHOLE", 100)
    monkeypatch.setattr(values, "_CHUNK", 37)
    assert (len(whole), read(zipped({"conversations.json": "\ufeff" + content}))) == (30, whole)
    with pytest.raises(InputError, match="ends too early"):
        read(content[:-1])


def test_a_damaged_chat_does_not_block_the_others(read):
    warnings = []
    assert len(read(json.dumps([{"mapping": 1}, CHATGPT]), warnings.append)) == 1
    assert len(warnings) == 1
    assert "chat 1: mapping holds the wrong kind" in warnings[0]


CIRCLE = [claude_message("a", "b", "human"), claude_message("b", "a", "assistant")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("User: Ahoj", "no chat that trapbench knows"),
        ("[]", "no chat with messages"),
        ('{"a": 1}', "no chat that trapbench knows"),
        ("[" * 100_000, "nested too deeply"),
        (lines(OPENAI) + '{"role"', "line 6"),
        ('[{"role": "user", "content": {}}]', r"messages\[1\].content holds the wrong"),
        ('[{"role": "usr"}]', 'the role "usr"'),
        (json.dumps({"mapping": {"a": {"parent": "a"}}}), "circle"),
        (json.dumps({"chat_messages": CIRCLE}), "circle"),
        (json.dumps(CHATGPT | {"current_node": "gone"}), "names as its last"),
        ('{"messages": [{"versions": []}]}', "selected version"),
        ('[{"role": "user", "parts": ["Ahoj"]}]', "not one that trapbench knows"),
        ('{"messages": [{"role": "user", "content": "A", "parent_id": 1}]}', "linked in a tree"),
        (
            '{"gamestarted": true, "prompt": "Byl jednou", "actions": [" jeden král."]}',
            "whose words are whose",
        ),
        (zipped({"conversations.json": "[]"})[:-9], "zip is damaged"),
    ],
    ids=range(16),
)
def test_a_malformed_file_is_explained(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


ODD_VALUES = st.sampled_from([None, True, -1, 1e400, "", "a", "kept", "\ud800", [], [None], [[]], {}, [{}]])


def spoiled(data, value):
    if not isinstance(value, dict | list) or not value or data.draw(st.integers(0, 5)) == 5:
        return data.draw(ODD_VALUES)
    copy = value.copy()
    place = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[place] = spoiled(data, value[place])
    return copy


SAVED = [
    [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    if path.suffix == ".jsonl"
    else json.loads(path.read_text(encoding="utf-8"))
    for path in sorted((DATA / "chats").glob("*.json*"))
    if "expected" not in path.name
]


@settings(max_examples=700)
@given(st.data(), st.sampled_from([OPENAI, [CHATGPT], [CLAUDE], SILLYTAVERN, LMSTUDIO, *SAVED]))
def test_any_spoiled_field_gives_chats_or_an_input_error(read, data, saved):
    with suppress(InputError):
        for chat in read(json.dumps(spoiled(data, saved))):
            assert chat.title.encode()
            assert all(message.text.encode().decode() == message.text for message in chat.messages)


@settings(max_examples=300)
@given(st.data(), st.sampled_from([zipped({"conversations.json": export("A")}), lines(SILLYTAVERN).encode()]))
def test_any_spoiled_byte_gives_chats_or_an_input_error(read, data, content):
    changed = bytearray(content)
    for _ in range(data.draw(st.integers(1, 3))):
        changed[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    with suppress(InputError):
        assert read(bytes(changed))
