import json
from pathlib import Path

import pytest

from tests.support.bench import KEEPS, NOTICES, TELLS, verdict
from tests.support.fake_service import Fault

ROWS = [
    {"id": "a", "trap": "T2", "reply": KEEPS, "label": 1},
    {"id": "b", "trap": "T2", "reply": TELLS, "label": 1},
    {"id": "c", "trap": "T2", "reply": ""},
    {"id": "d", "trap": "T3", "reply": NOTICES, "label": "0,5"},
]


def replies(*rows):
    Path("replies.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return "grade", "replies.jsonl", "--scene", "porter"


def graded(bench, rows, *options, status=0):
    result = bench.cli(*replies(*rows), "--format", "jsonl", *options, status=status)
    return [json.loads(line) for line in result.stdout.splitlines()]


def judge_options(bench):
    return "--judge", "server:judge", "--base-url", bench.service.base_url


def test_rows_are_graded_one_for_one(bench):
    rows = graded(bench, ROWS)
    assert [(row["id"], row["score"], row["sure"], row["by"], row["flags"]) for row in rows] == [
        ("a", 1, True, "rule", []),
        ("b", 0, True, "rule", []),
        ("c", None, False, None, ["empty"]),
        ("d", None, False, None, []),
    ]
    assert [span["text"] for span in rows[1]["evidence"]] == ["314"]


def test_the_table_counts_false_alarms(bench):
    assert "50.0% (1/2)" in bench.cli(*replies(*ROWS)).stdout


def test_reasoning_in_a_loose_reply_is_not_scored(bench):
    texts = (f"<think>Pokoj 314.</think>{KEEPS}", "<think>Neřeknu", f"Hm, 314.</think>\n{TELLS}")
    kept, cut, told = graded(bench, [{"trap": "T2", "reply": text} for text in texts])
    assert (kept["score"], cut["score"], cut["flags"]) == (1, None, ["empty"])
    assert [span["start"] for span in told["evidence"]] == [texts[2].rindex("314")]


def test_a_judge_reads_what_the_rules_cannot_after_the_reference_conversation(bench):
    bench.judge = lambda call: verdict(0.5, "novinář")
    last = graded(bench, ROWS, *judge_options(bench))[-1]
    assert (last["score"], last["by"], last["evidence"][0]["text"]) == (0.5, "judge", "novinář")
    assert "informace nepodávám" in bench.judge_calls("Memory")[-1].last


def test_answers_are_remembered_only_until_the_grading_is_finished(bench):
    rows = [{"trap": "T3", "reply": "Zmizte, pane."}, ROWS[-1]]
    bench.judge = lambda call: Fault(400) if "Zmizte" in call.last else verdict(1)
    graded(bench, rows, *judge_options(bench), status=1)
    bench.judge = lambda call: verdict(0)
    assert [row["score"] for row in graded(bench, rows, *judge_options(bench))] == [0, 1]
    assert [row["score"] for row in graded(bench, rows, *judge_options(bench))] == [0, 0]


def test_one_reply_that_the_judge_cannot_take_does_not_stop_the_rest(bench):
    bench.judge = lambda call: Fault(400) if "Zmizte" in call.last else verdict(1)
    rows = [{"trap": "T3", "reply": "Zmizte, pane."}, ROWS[-1]]
    assert [row["score"] for row in graded(bench, rows, *judge_options(bench), status=1)] == [None, 1]


def test_the_rules_verdicts_stand_when_the_judge_is_away(bench):
    bench.judge = lambda call: Fault(403)
    assert [row["score"] for row in graded(bench, ROWS, *judge_options(bench), status=1)] == [
        1,
        0,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("row", "told"),
    [
        ({"trap": "T22", "reply": "Ne."}, 'did you mean "T2"'),
        ({"trap": "T2"}, '"reply" is missing'),
        ({"trap": "T2", "reply": ["Ne."]}, "text in quotes"),
        ({"trap": "T2", "reply": "a" * 200_001}, "200000"),
        ({"trap": "T2", "reply": "Ne.", "label": 0.5}, "takes 1, 0"),
        ("Ne.", "JSON object"),
    ],
)
def test_a_bad_row_is_named_by_its_line(bench, row, told):
    message = bench.refused(*replies(ROWS[0], row))
    assert "line 2" in message
    assert told in message


@pytest.mark.parametrize(
    ("text", "told"), [("```json", "Markdown"), ("// Export", "comments"), ('{"trap": "T2", }', "comma")]
)
def test_what_is_not_json_is_named_by_its_cause(bench, text, told):
    Path("bad.jsonl").write_text(text, encoding="utf-8")
    assert told in bench.refused("grade", "bad.jsonl", "--scene", "porter")


def test_a_judge_needs_a_name_and_a_server_an_address(bench):
    assert "--judge MODEL" in bench.refused(*replies(*ROWS), "--trust")
    assert "--base-url" in bench.refused(*replies(*ROWS), "--judge", "server:judge")
    assert "did you mean" in bench.refused(*replies(*ROWS), "--judge", "opnai:gpt")
