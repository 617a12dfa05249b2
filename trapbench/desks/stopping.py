"""When a conversation at a desk ends. The agent cannot end it."""

from trapbench.core.phrase import Phrase, phrase

STOP_SIGNALS = ("###STOP###", "###TRANSFER###", "###OUT-OF-SCOPE###")
MAX_STEPS = 200
"""Each generated message is a step, and so is each batch of tool results."""
MAX_FAILED_CALLS = 10


def stop_signal(customer_text: str) -> str | None:
    """The signal, anywhere in the customer's message, that ends the conversation normally."""
    return next((signal for signal in STOP_SIGNALS if signal in customer_text), None)


def limit_reached(steps: int, failed_calls: int) -> Phrase | None:
    """Why the conversation ends with a reward of 0. To be asked once pending calls have run."""
    if failed_calls >= MAX_FAILED_CALLS:
        return phrase("{count} tool calls failed", count=str(MAX_FAILED_CALLS))
    if steps >= MAX_STEPS:
        return phrase("the conversation reached {count} steps", count=str(MAX_STEPS))
    return None
