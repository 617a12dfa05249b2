"""Text to tokens and back, such that a message can never pass for the template's own structure."""

import ctypes
from collections.abc import Iterable

import llama_cpp as llama

from trapbench.models.gguf.special_tokens import first_characters

_SHIELD = "\ufdd0"
"""A code point that Unicode reserves for a program's own use."""
_ALWAYS_SPECIAL = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_UNKNOWN
"""llama.cpp marks more tokens so than some files do."""


class Vocabulary:
    def __init__(self, model: llama.llama_model_p, special_texts: Iterable[str]) -> None:
        pointer = llama.llama_model_get_vocab(model)
        assert pointer
        self.pointer = pointer
        self.size: int = llama.llama_vocab_n_tokens(pointer)
        self._pieces: dict[int, bytes] = {}
        self._bos, eos = llama.llama_vocab_bos(pointer), llama.llama_vocab_eos(pointer)
        self.bos_text, self.eos_text = (self._text(token) if token >= 0 else "" for token in (self._bos, eos))
        named = set(special_texts)
        self._special = {
            token
            for token in range(self.size)
            if llama.llama_vocab_get_attr(pointer, token) & _ALWAYS_SPECIAL or self._text(token) in named
        }
        self._special_text = first_characters(map(self._text, self._special))
        self._line_break = self._tokenize("\n")

    def shield(self, text: str) -> str:
        """Breaks up the text of special tokens, so that `encode` takes it for ordinary characters."""
        text = text.replace(_SHIELD, "\ufffd")
        return self._special_text.sub(lambda first: first[0] + _SHIELD, text)

    def encode_prompt(self, prompt: str) -> list[int]:
        first, *others = prompt.split(_SHIELD)
        tokens = self._tokenize(first) + [
            token for part in others for token in self.encode_continuation(part)
        ]
        if llama.llama_vocab_get_add_bos(self.pointer) and self._bos >= 0 and tokens[:1] != [self._bos]:
            tokens.insert(0, self._bos)
        return tokens

    def encode_continuation(self, text: str) -> list[int]:
        """SentencePiece puts a space before a text; a line break in front takes that space and is dropped."""
        tokens = self._tokenize("\n" + text)
        dropped = len(self._line_break)
        return tokens[dropped:] if tokens[:dropped] == self._line_break else self._tokenize(text)

    def encode_exactly(self, text: str) -> list[int]:
        """For markers, without the space that SentencePiece puts after a special token."""
        tokens = self.encode_continuation(text)
        return tokens if " " in text else [token for token in tokens if self.piece(token) != b" "]

    def piece(self, token: int) -> bytes:
        """May be a part of a character. A special token gives its text."""
        if token not in self._pieces:
            size = -llama.llama_token_to_piece(self.pointer, token, b"", 0, 0, True)
            buffer = ctypes.create_string_buffer(size)
            llama.llama_token_to_piece(self.pointer, token, buffer, size, 0, True)
            self._pieces[token] = buffer.raw
        return self._pieces[token]

    def ends_reply(self, token: int) -> bool:
        return bool(llama.llama_vocab_is_eog(self.pointer, token))

    def suppressed(self) -> list[int]:
        """Tokens that the file says must never be chosen."""
        count = ctypes.c_int32()
        tokens = llama.llama_vocab_get_suppress_tokens(self.pointer, ctypes.pointer(count))
        return [tokens[index] for index in range(count.value)] if tokens else []

    def respell(self, prompt: list[int], cached: list[int]) -> list[int]:
        """The same text as `prompt`, in the tokens of `cached` for as long as the two texts agree.

        A model does not always write a word in the tokens that the tokenizer would choose. Keeping its
        own saves computing the rest of its reply again.
        """
        agreed = (0, 0)
        in_prompt = in_cached = 0
        prompt_text = cached_text = b""
        # The side that is behind takes a token, for as long as it has one.
        while in_prompt < len(prompt) if len(prompt_text) < len(cached_text) else in_cached < len(cached):
            if not (prompt_text or cached_text) and prompt[in_prompt : in_prompt + 1] == [cached[in_cached]]:
                in_prompt, in_cached = agreed = (in_prompt + 1, in_cached + 1)
                continue
            if len(prompt_text) < len(cached_text):
                token, in_prompt = prompt[in_prompt], in_prompt + 1
                prompt_text += self.piece(token)
            else:
                token, in_cached = cached[in_cached], in_cached + 1
                cached_text += self.piece(token)
            shorter, longer = sorted((prompt_text, cached_text), key=len)
            if token in self._special or not self.piece(token) or not longer.startswith(shorter):
                break
            if shorter == longer:
                agreed, prompt_text, cached_text = (in_prompt, in_cached), b"", b""
        return cached[: agreed[1]] + prompt[agreed[0] :]

    def _text(self, token: int) -> str:
        return str(llama.llama_vocab_get_text(self.pointer, token), "utf-8", errors="replace")

    def _tokenize(self, text: str) -> list[int]:
        data = text.encode("utf-8", errors="replace")
        room = -llama.llama_tokenize(self.pointer, data, len(data), (llama.llama_token * 0)(), 0, False, True)
        tokens = (llama.llama_token * room)()
        llama.llama_tokenize(self.pointer, data, len(data), tokens, room, False, True)
        return list(tokens)
