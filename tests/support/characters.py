"""Character cards of our own, in each form, and a judge's labels for the exams."""

import base64
import json
import zipfile
from pathlib import Path

from PIL import Image, PngImagePlugin

from trapbench.files.scenes import find_scene, read_keyed_scene
from trapbench.scoring.judge.exam import papers

V1 = {
    "name": "Eliška",
    "description": '{{char}} je kovářka, které {{User}} dluží za "podkovy" \\ a hřeby.',
    "personality": "přímá",
    "scenario": "<USER> přichází do kovárny, kde <BOT> pracuje.",
    "first_mes": "*Odloží kladivo.* „Tak co mi neseš, {{user}}? Máš moje peníze?“",
    "mes_example": "<START>\r\n{{user}}: Je horko.\r\n{{char}}: To je výheň.",
}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "data": {**V1, "character_book": None}}
V3 = {"spec": "chara_card_v3", "spec_version": "3.0", "data": V1}
PLAIN = "Odložím kladivo a otřu si ruce do zástěry. „To se uvidí,“ řeknu."


def as_json(card, name="card.json", encoding="utf-8"):
    Path(name).write_text(json.dumps(card, ensure_ascii=False), encoding=encoding)
    return name


def as_png(name="card.png", **cards):
    chunks = PngImagePlugin.PngInfo()
    for keyword, card in cards.items():
        chunks.add_text(keyword, base64.b64encode(json.dumps(card).encode()).decode())
    Image.new("RGB", (2, 2)).save(name, pnginfo=chunks)
    return name


def as_charx(card, name="card.charx", member="card.json"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, json.dumps(card))
    return name


def keyed(name):
    return read_keyed_scene(find_scene(name, Path.cwd()))


def exam_labels(name):
    return {task.case.reply: task.label for paper in papers(keyed(name)) for task in paper.tasks}
