import json

from trapbench.scoring.judge.proofreading_exam import paper


def mark(quote, severity="major"):
    return {"quote": quote, "severity": severity, "reason": "Odd.", "better": "…"}


def is_proofreading(call):
    return "You proofread" in call.system


def exam_case(call):
    return next((case for lang in ("cs", "en") for case in paper(lang) if case.text.reply in call.last), None)


def proofreader(marks, otherwise):
    """A judge that knows its proofreading exam by heart, and gives `marks` on any other text."""

    def answer(call):
        if not is_proofreading(call):
            return otherwise
        if case := exam_case(call):
            return json.dumps(
                {"errors": [mark(case.text.reply[each.start : each.end]) for each in case.errors]}
            )
        return json.dumps({"errors": marks(call)})

    return answer
