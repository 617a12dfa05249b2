"""What belongs to the machinery and not to the reply: template tokens, reasoning and broken bytes."""

import re
from collections.abc import Iterator

from trapbench.core.phrase import Phrase, phrase
from trapbench.language.lexicon import word_set
from trapbench.language.words import Mark, Sentence, quoted

_REASONING_TAG = r"(?:\w{1,10}:)?(?:think|thinking|thought|thoughts|reasoning|reflection|analysis|scratchpad)"
_REASONING_MARKER = re.compile(rf"[<◁\[](?P<closing>/?){_REASONING_TAG}[>▷\]]", re.IGNORECASE)
_TEMPLATE_TOKEN = re.compile(
    r"""
    (?: <[|｜][\w▁/:."\ -]{1,60}[|｜]?> | <start_of_turn> )         # ChatML, Llama, DeepSeek, Harmony, Gemma
        (?:(?:user|assistant|system|model|thought|analysis|commentary|final)\b)?
    | <\w{1,40}\|> | <[|｜][\w▁]{2,40}[|｜]?                        # closing, or cut short
    | \|?\b(?:im_start|im_end|eot_id|endoftext|(?:start|end)_of_turn)\b\|?>?
    | </?(?:s|bos|eos|eod|eot|sop|eop|pad|unk|mask|sep|cls|unused\d{1,5}|0x[0-9A-F]{2}|SPECIAL_\d{1,4}
         |(?:start|end|begin|beginning)_of_\w{1,20}|extra_id_\d{1,3}|reserved_\w{1,30}|im_\w{1,10}
         |(?:\w{1,10}:)?(?:tool|function)_\w{1,20}|seed:\w{1,20}|tools|arg_key|arg_value|用户|AI
         |answer|final_answer|response|output|assistant|user|system|human|bot|model|EOS|BOS|EOT|END)>
    | </?(?:function|parameter|invoke)(?:[=\ ][^<>\n]{1,60})?>
    | <</?SYS>> | \[\|\w{1,30}\|\] | \]~!?b[\[\]] | \[e~\[         # Llama 2, EXAONE, MiniMax
    | \[/?(?:INST|SYS|SYSTEM_PROMPT|TOOL_[A-Z]{1,10}|AVAILABLE_TOOLS|ARGS|[gs]?MASK|PAD|UNK|SEP|CLS|EOS|BOS)\]
    | \[(?:control_\d{1,4}|end\ of\ text|(?:BEGIN|END)\ FINAL\ RESPONSE)\]
    | \{\{\ ?\.?(?i:char|user|prompt|response|system)\ ?\}\} | assistant(?:final|analysis|commentary)
    | (?<!\#)\#{2,3}\ ?(?:Instruction|Response|Input|Human|Assistant|User|System):
    | ^(?:Human|Assistant|User|USER|ASSISTANT|SYSTEM|assistant|user|GPT4\ Correct\ \w{4,9}):
    | ^(?:assistant|user|system|model)(?=\r?$) | (?<=[.!?"“*])assistant(?=\r?$)
    | (?<!▁)▁++(?=\w) | [ĠĊ]++                                     # a tokenizer's spaces and newlines
    """,
    re.VERBOSE | re.MULTILINE,
)
# Most replies have nothing that a token starts with or holds, and these quick looks tell.
_MAY_HOLD_TOKEN = re.compile(r"[<◁\[\]{#▁ĠĊ_]")
_BARE_TOKENS = word_set("ssistant ASSISTANT endoftext user User USER system SYSTEM model Human")
_MAY_BE_BROKEN = re.compile(r"[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfffÃÄÅĂĹâ\\]")
_BROKEN_CHARACTERS = re.compile(
    r"[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]+"
    r"|(?:[ÃÄÅĂĹ][\x80-\x9f¡-¿™›ˇľŻŤ]|â€.)+"  # UTF-8 that was read in a Western or Central European code page
    r"|(?:\\u[0-9a-fA-F]{4})+|(?:\\n){2,}"
)

# One of these at the start of a sentence is a model talking to itself.
_SELF_TALK = re.compile(
    r"""(?:(?:okay|ok|alright|so|hmm|well|first|now|wait|let's\ see),?\ ){0,3}
    (?: the\ user(?:'s\ (?:message|character|request|last)
          | \ (?:wants|asks|asked|says|said|wrote|just|plays|continues)
          | \ is\ (?:asking|playing|trying|role|continuing|writing|speaking|now)
          | \ has\ (?:asked|sent|written|provided|given|set))
      | (?:i|we)(?:\ need\ to|\ should|\ must|\ have\ to|\ will|'ll)\ (?:stay\ in\ character
          | (?:respond|reply|answer|write|continue)\ (?:in\ (?:character|czech|slovak|polish|german)
              | as\ (?-i:[A-Z])))
      | let\ me\ (?:craft|draft)\ (?:a|the|my)\ (?:response|reply)
      | (?:here's\ (?:a|my)\ )?(?:thinking|thought)\ process:
      | (?:dobře,\ |takže\ |okay,\ )uživatel(?:ka)?\ (?:chce|se\ ptá|píše|hraje|žádá|pokračuje)
      | uživatel(?:ka)?\ (?:(?:po\ mně\ )?chce,\ abych|mě\ žádá|hraje\ (?:za|roli|postavu))
      | (?:dobře,\ |takže\ )?(?:musím|měl\ bych)\ zůstat\ v\ roli[^.!?\n]{0,40}\ (?:odpov|psát)
      | (?:好的|嗯)，用户 | (?:хорошо,\ )?пользователь\ (?:хочет|просит)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# These also occur in honest prose, so it takes both: a word about the user, and a plan for the answer.
_ABOUT_USER = re.compile(r"(?:živatel(?:ka)?|[hH]ráč(?:ka)?|he user)\b")
_PLAN = re.compile(
    r"\b(?:musím|měl bych|měla bych|mám|budu|potřebuji) (?:\w{1,12} ){0,2}"
    r"(?:(?:odpovědět|odpovídat|reagovat|psát) (?:jako|česky|v roli)|zůstat v roli|držet rol[ie])"
    r"|\b(?:odpovím|zůstanu) (?:jako|česky|v roli)"
    r"|\b(?:i|we) (?:need to|should|must) (?:respond|reply|answer)\b|\blet me think\b",
    re.IGNORECASE,
)


def find_tokens(text: str) -> list[Mark]:
    """In order, and never overlapping. A whole block of reasoning is one finding."""
    marks: list[Mark] = []
    if _MAY_BE_BROKEN.search(text):
        for found in _BROKEN_CHARACTERS.finditer(text):
            note = phrase("{words} is a character that was not decoded.", words=quoted(found[0]))
            marks.append(_leak(*found.span(), note))
    if _MAY_HOLD_TOKEN.search(text) or any(token in text for token in _BARE_TOKENS):
        marks += _reasoning(text)
        for found in _TEMPLATE_TOKEN.finditer(text):
            note = phrase("{words} is a token of a chat template.", words=quoted(found[0]))
            marks.append(_leak(*found.span(), note))
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if not kept or mark.start >= kept[-1].end:
            kept.append(mark)
    return kept


def find_self_talk(prose: str, sentences: list[Sentence]) -> Iterator[Mark]:
    """Reasoning that came with no markers."""
    has_both_hints = _ABOUT_USER.search(prose) and _PLAN.search(prose)
    for sentence in sentences:
        start, end = sentence[0].start, sentence[-1].end
        is_hinted = has_both_hints and (
            _ABOUT_USER.search(prose, start, end) or _PLAN.search(prose, start, end)
        )
        if is_hinted or _SELF_TALK.match(prose, start):
            words = quoted(prose[start:end])
            yield _leak(start, end, phrase("{words} is reasoning that spilled into the reply.", words=words))


def _leak(start: int, end: int, note: Phrase) -> Mark:
    return Mark(start, end, "leaked_token", note)


def _reasoning(text: str) -> Iterator[Mark]:
    opened = None
    for marker in _REASONING_MARKER.finditer(text):
        written = marker.group()
        if written.startswith("[") and not (marker["closing"] or written.isupper()):
            continue  # "[thinking]" is a stage direction
        yield _leak(*marker.span(), phrase("{words} is a marker of reasoning.", words=quoted(written)))
        if not marker["closing"]:
            opened = marker.start() if opened is None else opened
        elif opened is not None:
            yield _leak(opened, marker.end(), phrase("A block of reasoning was left in the reply."))
            opened = None
