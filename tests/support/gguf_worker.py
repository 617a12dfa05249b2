"""Drives the worker's scheduler inside the test's own process, a step at a time."""

from dataclasses import dataclass
from itertools import count

from trapbench.models.gguf.messages import Failed, Finished, Job, Sampling, Setup, Wrote
from trapbench.models.gguf.prepare import inspect_file
from trapbench.models.gguf.worker.scheduler import Scheduler


@dataclass
class Answer:
    job: Job
    text: str = ""
    json: str = ""
    end: Finished | Failed | None = None


class Bench:
    def __init__(self, path, conversations=1, context=None):
        self.scheduler = Scheduler(Setup(inspect_file(path), conversations, "", 100, context, threads=1))
        self._answers = {}
        self._numbers = count()

    def submit(self, request, max_tokens=20, temperature=0.0, **options):
        sampling = Sampling(request.seed or 0, temperature)
        job = Job(next(self._numbers), request, sampling, max_tokens, **options)
        self.scheduler.submit(job)
        return self._answers.setdefault(job.number, Answer(job))

    def step(self):
        for event in self.scheduler.step():
            if isinstance(event, Wrote) and event.is_json:
                self._answers[event.number].json += event.text
            elif isinstance(event, Wrote):
                self._answers[event.number].text += event.text
            elif isinstance(event, Finished | Failed):
                self._answers[event.number].end = event

    def drain(self):
        while not self.scheduler.is_empty:
            self.step()

    def ask(self, request, **options):
        answer = self.submit(request, **options)
        self.drain()
        return answer
