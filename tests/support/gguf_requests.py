from trapbench.models.protocol import ChatMessage, Request


def chat(*texts, system="Be brief.", **fields):
    """A request whose messages are the user's and the model's in turn."""
    roles = ("user", "assistant")
    return Request(system, tuple(ChatMessage(roles[at % 2], text) for at, text in enumerate(texts)), **fields)
