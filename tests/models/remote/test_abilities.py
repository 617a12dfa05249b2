import pytest

from tests.support.fake_service.asking import ask
from trapbench.core.model_spec import HTTP_PROVIDERS
from trapbench.core.records import Facts, Price

YES, NO = {"supported": True}, {"supported": False}
PATHS = ("/v1/models", "/props", "/api/show", "/api/v1/models", "/v1/model/info")


def listing(**entry):
    return {"/v1/models": {"data": [{"id": "other"}, {"id": "kuryr", **entry}]}}


def llama(template, context=100_000, **caps):
    settings = {"n_ctx": context}
    return {
        "/props": {
            "chat_template": template,
            "chat_template_caps": caps,
            "default_generation_settings": settings,
        }
    }


def studio(*options):
    entry = {"key": "kuryr", "capabilities": {"reasoning": {"allowed_options": options}}}
    return {"/api/v1/models": {"models": [entry]}}


def shown(**fields):
    return {"/api/show": {"capabilities": ["completion", "thinking"], **fields}}


@pytest.mark.parametrize(
    ("provider", "pages", "level", "sent"),
    [
        ("openrouter", listing(reasoning={"supported_efforts": ["high", "low"]}), "max", "effort high"),
        ("openrouter", listing(reasoning={"supported_efforts": None}), "max", "effort max"),
        ("openrouter", listing(reasoning={}), "max", "effort max"),
        (
            "openrouter",
            listing(reasoning={"supported_efforts": ["low"], "mandatory": True}),
            "off",
            "effort low",
        ),
        ("openrouter", listing(supported_parameters=["tools"]), "max", ""),
        (
            "anthropic",
            listing(capabilities={"effort": {"max": NO}}),
            "max",
            "effort xhigh, thinking adaptive",
        ),
        ("mistral", listing(capabilities={"reasoning": False}), "max", ""),
        ("ollama", shown(details={"family": "gptoss"}), "max", "thinking high"),
        ("ollama", shown(details={"family": "gptoss"}), "off", "thinking low"),
        ("ollama", shown(thinking={"values": [False, True]}), "max", "thinking on"),
        ("ollama", shown(thinking={"values": [False, "low", "high"]}), "medium", "thinking low"),
        ("lmstudio", studio("low", "medium", "high"), "max", "effort high"),
        ("lmstudio", studio("off", "on"), "low", "effort high"),
        ("lmstudio", studio("off", "on"), "off", "effort none"),
        ("server", llama("{{ messages }}"), "max", ""),
        ("server", llama("<think>", reasoning_effort_levels=[]), "max", "thinking on"),
        ("server", llama("", reasoning_effort_levels=["low", "high"]), "max", "effort high, thinking on"),
    ],
)
async def test_what_a_service_says_about_levels_is_followed(service, connect, provider, pages, level, sent):
    service.pages = pages
    model = connect(provider)
    assert ((await model.describe()).reasons is False) == (sent == "")
    assert (await ask(model, level=level)).making.level_sent == sent


async def test_anthropic_is_asked_page_by_page(service, connect):
    abilities = {"thinking": {"types": {"adaptive": NO, "enabled": YES}}}
    entry = {"id": "claude-haiku-4-5-20251001", "max_tokens": 20_000, "capabilities": abilities}
    service.pages["/v1/models"] = {"data": [{"id": "a"}], "has_more": True, "last_id": "a"}
    service.pages["/v1/models?after_id=a"] = {"data": [entry], "has_more": False}
    reply = await ask(connect("anthropic:claude-haiku-4-5"), level="max")
    assert (reply.making.level_sent, service.rejections) == ("thinking enabled, budget 19000", [])


async def test_prices_are_for_a_million_tokens_and_never_guessed(service, connect):
    pricing = {"prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003"}
    service.pages = listing(pricing=pricing, supported_parameters=["tools", "reasoning"])
    price = Price(input=3, output=15, cached_input=0.3)
    assert await connect("openrouter:kuryr:nitro").describe() == Facts(
        reasons=True, calls_tools=True, price=price
    )
    service.pages = listing(pricing={"prompt": "-1", "completion": "-1"})
    assert (await connect("openrouter").describe()).price is None


@pytest.mark.parametrize(
    ("provider", "pages", "cap_field"),
    [
        ("server", llama("<think>", 8192), "thinking_budget_tokens"),
        ("server", listing(owned_by="vllm", max_model_len=8192), "thinking_token_budget"),
        ("server", {"/props": {"default_generation_settings": {"n_ctx": 8192}}}, None),
        (
            "einfra",
            {"/v1/model/info": {"data": [{"model_name": "kuryr", "model_info": {"context_size": 8192}}]}},
            None,
        ),
    ],
)
async def test_the_cap_fits_a_known_context(service, connect, provider, pages, cap_field):
    service.pages = pages
    await ask(connect(provider), level="max")
    body = service.calls[0].body
    assert 8000 < body["max_tokens"] < 8192
    assert cap_field is None or body[cap_field] == body["max_tokens"] - 1000


ODD = dict.fromkeys(("reasoning", "capabilities", "pricing", "aliases", "model_info", "thinking"), 7)
ODD |= {"id": "kuryr", "key": "kuryr", "model_name": "kuryr", "max_tokens": 0, "loaded_instances": [[]]}


@pytest.mark.parametrize("provider", HTTP_PROVIDERS)
@pytest.mark.parametrize(
    "page", [None, b"<html>", [1], {"data": 3}, {"data": [None, ODD], "models": [ODD], **ODD}]
)
async def test_missing_or_senseless_pages_leave_the_facts_unknown(service, connect, provider, page):
    service.pages = dict.fromkeys(PATHS, page)
    model = connect(provider)
    facts = await model.describe()
    assert (facts.reasons, facts.price) == (None, None)
    assert not service.calls
    assert (await ask(model, level="high")).text == "Ano."
