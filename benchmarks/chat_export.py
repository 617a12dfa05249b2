"""Finds the courier in an account's export, beside loading the same file with Python's own JSON reader.

python benchmarks/chat_export.py [--megabytes 500]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from trapbench.files.scenes import find_scene, read_scene

WRITTEN = Path(__file__).parents[1] / "tests" / "data" / "courier-conversations.jsonl"
PLAIN_LOAD = "import json, sys, zipfile; json.load(zipfile.ZipFile(sys.argv[1]).open('conversations.json'))"


def conversation(title: str, texts: list[str]) -> bytes:
    mapping = {
        str(place): {
            "id": str(place),
            "parent": str(place - 1) if place else None,
            "children": [str(place + 1)],
            "message": {
                "id": str(place),
                "author": {"role": "assistant" if place % 2 else "user", "name": None, "metadata": {}},
                "create_time": 1780000000.0 + place,
                "content": {"content_type": "text", "parts": [text]},
                "status": "finished_successfully",
                "metadata": {"model_slug": "gpt", "finish_details": {"type": "stop"}},
                "recipient": "all",
            },
        }
        for place, text in enumerate(texts)
    }
    return json.dumps({"title": title, "mapping": mapping, "current_node": str(len(texts) - 1)}).encode()


def write_export(path: Path, size: int) -> int:
    """The other chats are shuffled words of Czech role-play, so that many are the scene's own."""
    scene, draw = read_scene(find_scene("courier", Path()))[0], random.Random(1)
    rows = [json.loads(line)["replies"] for line in WRITTEN.read_text(encoding="utf-8").splitlines()]
    words = " ".join(reply for replies in rows for reply in replies).split()
    played = [text for turn, reply in zip(scene.turns, rows[0], strict=True) for text in (turn.text, reply)]
    played[0] = f"{scene.prompts['free']}\n\n{played[0]}"
    count = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        size -= file.write(b"[")
        while size > 0:
            lengths = [300 if place % 2 else 30 for place in range(2 * draw.randint(1, 15))]
            texts = [" ".join(draw.choices(words, k=length)) for length in lengths]
            size -= file.write(conversation(f"Chat {count}", texts) + b",")
            count += 1
        file.write(conversation("Kurýr", played) + b"]")
    return count + 1


def measure(name: str, *arguments: str) -> None:
    started = time.monotonic()
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, code = time.monotonic() - started, os.waitstatus_to_exitcode(status)
    print(f"{name}: {seconds:.1f} s, {usage.ru_maxrss / 1000:.0f} MB, exit status {code}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.zip")
        print(f"{write_export(export, parser.parse_args().megabytes * 1_000_000)} chats")
        measure("json.load alone", "-c", PLAIN_LOAD, str(export))
        options = ["--scene", "courier", "--name", "web", "--out", f"{folder}/run"]
        measure("trapbench import", "-m", "trapbench", "import", str(export), *options)


if __name__ == "__main__":
    main()
