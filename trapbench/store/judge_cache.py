"""Remembered judge calls, so that none is paid for twice."""

import contextlib
import json
from pathlib import Path
from typing import Any

from trapbench.core.errors import InputError, StoreError
from trapbench.store.jsonl import Appender, read_lines


class JudgeCache:
    """Answers by the digest of their question. It only saves calls, so a fault in its file costs no more."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._answers: dict[str, Any] = {}
        with contextlib.suppress(InputError):
            for line in read_lines(path):
                with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
                    row = json.loads(line)
                    self._answers[row["question"]] = row["answer"]

    def recall(self, question: str) -> Any:
        return self._answers.get(question)

    def remember(self, question: str, answer: Any) -> None:
        self._answers[question] = answer
        with contextlib.suppress(StoreError), contextlib.closing(Appender(self._path)) as file:
            file.append(json.dumps({"question": question, "answer": answer}, ensure_ascii=False))

    def forget(self) -> None:
        self._answers.clear()
        with contextlib.suppress(OSError):
            self._path.unlink()
