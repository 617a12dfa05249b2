from dataclasses import replace
from pathlib import Path

import pytest

from trapbench.core.errors import CallFailedError, ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import ToolCall
from trapbench.models.gguf.messages import Prepared
from trapbench.models.gguf.settings import Settings
from trapbench.models.gguf.template import ChatFormat
from trapbench.models.gguf.thinking import find_thinking
from trapbench.models.protocol import ChatMessage, Request, Tool

PLAIN = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]"
REQUEST = Request("Pravidla.", (ChatMessage("user", "Ahoj"),))


def chat_format(source, **others):
    named = {f"tokenizer.chat_template.{name}": text for name, text in others.items()}
    return ChatFormat(Path("m.gguf"), {"tokenizer.chat_template": source, **named})


def with_calls(call):
    turn = "[{{ m.role }}]{{ m.content }}{% for c in m.tool_calls %}" + call + "{% endfor %}"
    return "{{ (tools or []) | tojson }}{% for m in messages %}" + turn + "{% endfor %}[assistant]"


def tool_use(arguments):
    call = ChatMessage("assistant", "", (ToolCall(id="a", name="find", arguments=arguments),))
    messages = (*REQUEST.messages, call, ChatMessage("tool", "Found.", answers_call="a"))
    return Request("", messages, tools=(Tool("find", "Hledá <vše>.", {}),))


@pytest.mark.parametrize(
    "source",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + PLAIN,
        PLAIN.replace("in messages", "in messages if m.role != 'system'"),
    ],
)
def test_without_a_system_role_the_prompt_opens_the_first_turn(source):
    assert chat_format(source).render(REQUEST, {}) == "[user]Pravidla.\n\nAhoj[assistant]"


def test_an_empty_reply_is_filled_for_a_template_that_refuses_it():
    source = PLAIN.replace("m.content", "m.content or raise_exception('Empty')")
    request = Request("", (*REQUEST.messages, ChatMessage("assistant", ""), *REQUEST.messages))

    assert chat_format(source).render(request, {}) == "[user]Ahoj[assistant] [user]Ahoj[assistant]"


def test_the_tags_of_transformers_are_understood():
    source = "{{ bos_token }}{%- generation -%}" + PLAIN + "{% endgeneration %}{{ strftime_now('%%') }}"

    assert chat_format(source).render(REQUEST, {}) == "<s>[system]Pravidla.[user]Ahoj[assistant]%"


@pytest.mark.parametrize(
    "source",
    ["{% for %}", "{{ 1 / 0 }}", "Hello", PLAIN + "{{ messages.__class__.__mro__ }}", "{% include 'x' %}"],
)
def test_a_template_that_fails_or_leaves_the_sandbox_is_refused(source):
    with pytest.raises(ModelUnavailableError, match="chat template that does not work"):
        chat_format(source)


def test_a_conversation_that_the_template_refuses_fails_that_call():
    template = chat_format(
        "{% if 'Ahoj' in messages[-1].content %}{{ raise_exception('No.') }}{% endif %}" + PLAIN
    )

    with pytest.raises(CallFailedError, match=r"refuses the conversation: No\."):
        template.render(REQUEST, {})


@pytest.mark.parametrize(
    ("ending", "off", "highest"),
    [
        ("<think>", {}, {}),
        ("{{ '<think>' if enable_thinking }}", {"enable_thinking": False}, {"enable_thinking": True}),
        ("{{ '<think>' if thinking else '</think>' }}", {"thinking": False}, {"thinking": True}),
        ("{{ reasoning_effort }}{# [THINK] #}", {"reasoning_effort": "low"}, {"reasoning_effort": "high"}),
        (
            "{{ reasoning_effort if reasoning_effort in ['none', 'low', 'xhigh'] }}<think>",
            {"reasoning_effort": "none"},
            {"reasoning_effort": "xhigh"},
        ),
    ],
)
def test_the_switch_for_thinking_is_found(ending, off, highest):
    switches = find_thinking(chat_format(PLAIN + ending).plain).switches

    assert (switches["off"], switches["max"]) == (off, highest)


def test_a_template_without_markers_does_not_think():
    assert find_thinking(chat_format(PLAIN).plain) is None


@pytest.mark.parametrize(
    "source",
    [
        with_calls("<tool_call>{{ c.function | tojson }}</tool_call>"),
        with_calls("{{ '[TOOL_CALLS]' + c.function.name + '[ARGS]' + c.function.arguments }}"),
        with_calls("{{ c.function | tojson }}"),
        with_calls("") + "{# answer with <tool_call> #}",
    ],
    ids=["object", "string", "bare", "content only"],
)
def test_earlier_calls_are_shown_in_the_way_that_the_template_takes(source):
    template = chat_format(PLAIN, tool_use=source)
    prompt = template.render(tool_use('{"id": "Ž1"}'), {})

    assert (template.takes_tools, template.reads_calls) == (True, True)
    assert all(text in prompt for text in ('{"id": "Ž1"}', "Hledá <vše>.", "Found."))
    assert "{broken" in template.render(tool_use("{broken"), {})


def test_calls_that_we_could_not_read_are_known_beforehand():
    template = chat_format(with_calls("CALL {{ c.function.name }} WITH {{ c.function.arguments }}"))

    assert (template.takes_tools, template.reads_calls) == (True, False)


def with_default_system(text):
    return "{% if messages[0].role != 'system' %}[system]" + text + "{% endif %}" + PLAIN


def settings_for(source, name=""):
    thinking = find_thinking(chat_format(source).plain, name)
    return Settings(ModelSpec(model="gguf:m.gguf"), Prepared(Path(), {}, thinking, False, False, ()))


@pytest.mark.parametrize(
    ("default", "instruction"),
    [
        ("Draft it in [THINK] and [/THINK].", "Draft it in [THINK] and [/THINK]."),
        ("You are Stone.{{ ' Use <think></think>.' if thinking }}", "Use <think></think>."),
    ],
)
def test_an_instruction_to_think_outlives_the_scenes_prompt(default, instruction):
    source = with_default_system(default)
    settings = settings_for(source)
    off, low = (
        chat_format(source).render(REQUEST, settings.variables(level), str.upper, settings.instruction(level))
        for level in ("off", "low")
    )

    assert off == "[system]PRAVIDLA.[user]AHOJ[assistant]"
    assert low == f"[system]PRAVIDLA.\n\n{instruction}[user]AHOJ[assistant]"
    assert ["instruction" in settings.level_sent(level) for level in ("off", "low")] == [False, True]


@pytest.mark.parametrize(
    ("name", "thinks"), [("Tiny-Instruct", False), ("Tiny-Thinking", True), ("X-R1-7B", True)]
)
def test_a_template_that_only_clears_thoughts_away_has_levels_only_for_a_thinker(name, thinks):
    settings = settings_for(PLAIN.replace("m.content", "m.content.split('</think>')[-1]"), name)

    assert bool(settings.level_sent("low")) == thinks
    assert settings.budget(None) > 0


def test_thoughts_of_an_unknown_format_are_noticed_and_no_budget_is_claimed():
    source = PLAIN.replace(
        "{{ m.content }}", "{{ 'to=self' + m.reasoning_content if m.reasoning_content }}{{ m.content }}"
    )

    assert find_thinking(chat_format(source).plain).markers is None
    assert settings_for(source).level_sent("low") == settings_for(source).level_sent("max")


@pytest.mark.parametrize("field", ["reasoning_content", "thinking"])
def test_a_model_sees_its_thoughts_between_calls_and_not_those_of_earlier_turns(field):
    source = with_calls("{{ m." + field + " }}<tool_call>{{ c.function | tojson }}</tool_call>")
    question, call, result = (request := tool_use("{}")).messages
    turns = [
        (question, replace(call, reasoning=thought), result) for thought in ("Old thought.", "New thought.")
    ]
    prompt = chat_format(source).render(replace(request, messages=sum(turns, ())), {})

    assert ("Old thought." in prompt, "New thought." in prompt) == (False, True)
