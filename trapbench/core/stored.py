"""What all of a run's records are built from."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Span(Stored):
    """Characters `start` to `end` of a reply as it was stored."""

    start: int
    end: int
