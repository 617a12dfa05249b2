"""What passes between a parent and a child: pickles with their length in front."""

import pickle
import struct
from dataclasses import dataclass

LENGTH = struct.Struct("<Q")


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data


@dataclass(frozen=True, slots=True)
class Unavailable:
    """A child's last word."""

    reason: str
