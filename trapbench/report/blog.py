"""A folder that is ready to publish: a short article, its pictures, and its attachments."""

from collections.abc import Collection, Iterator

from trapbench.analysis.results import Group, Results
from trapbench.core.errors import InputError
from trapbench.core.layout import Item
from trapbench.core.schema import did_you_mean
from trapbench.core.wording import Words
from trapbench.report.document import Block, Heading, Links, Picture, Quote, section
from trapbench.report.formats.markdown import markdown
from trapbench.report.formats.web import html, png, svg
from trapbench.report.names import group_title, scene_title
from trapbench.report.sections import article
from trapbench.report.sections.appendix import key_blocks, premise_blocks
from trapbench.report.sections.curve import curve
from trapbench.report.sections.quotes import default_traps, quote_blocks
from trapbench.report.sections.transcripts import transcripts

ARTICLE, ATTACHMENTS = "article", "attachments"


def quotable_traps(results: Results) -> dict[str, Item]:
    return {item.id: item for group in results.groups for item in group.items if item.scope == "reply"}


def _chosen_traps(results: Results, names: Collection[str], say: Words) -> set[str]:
    """By id or by name."""
    items = quotable_traps(results)
    known = {
        name.casefold(): item.id
        for item in items.values()
        for name in (item.name, say.text(item.name), item.id)
    }
    for name in names:
        if name.casefold() not in known:
            raise InputError(f'there is no trap "{name}" to quote; {did_you_mean(name, items)}')
    return {known[name.casefold()] for name in names}


def _picture_name(results: Results, group: Group) -> str:
    place = results.groups.index(group)
    return f"curve-{place + 1}" if place else "curve"


def _group_blocks(
    results: Results, group: Group, traps: Collection[str] | None, say: Words
) -> Iterator[Block]:
    level = 3 if len(results.groups) > 1 else 2
    if len(results.groups) > 1:
        yield Heading(group_title(group, say))
    yield article.introduction(group, say)
    yield from article.findings(group, say, level)
    description = say("Each model's score, sample by sample. The table below has the figures.")
    picture = [Picture(_picture_name(results, group), description)] if group.has_figures else []
    yield from section(say("Results"), *picture, *article.row_table(group, say), level=level)
    yield from article.traps(group, say, level)
    yield from quote_blocks(group, default_traps(group) if traps is None else traps, say, level)


def _attachments(results: Results, say: Words) -> dict[str, list[Block]]:
    """By file, each with its title first."""
    prompt: list[Block] = [Heading(say("The prompt and the player's lines"), 1)]
    key: list[Block] = [Heading(say("The key: what earns a point"), 1)]
    for keyed in results.scenes:
        scene = keyed.scene
        prompts = dict.fromkeys(group.prompt for group in results.groups if group.table.scene == scene.id)
        title = Heading(f"{scene_title(scene, say)} ({scene.lang})")
        turns = (block for turn in scene.turns for block in (Heading(turn.id, 3), Quote(turn.text)))
        prompt += [title, *premise_blocks(scene, prompts, say, 3), *turns]
        key += [title, *key_blocks(keyed, say, 3)]
    _, _, *conversations = transcripts(results, say)
    return {"prompt": prompt, "key": key, "transcripts": [Heading(say("Transcripts"), 1), *conversations]}


def blog_files(results: Results, locale: str, traps: Collection[str] | None = None) -> dict[str, bytes]:
    """By their paths in the folder. With no `traps`, it quotes those with a starred reply, or else two."""
    say = Words(locale, for_readers=True)
    chosen = None if traps is None else _chosen_traps(results, traps, say)
    attachments = {f"{ATTACHMENTS}/{name}": blocks for name, blocks in _attachments(results, say).items()}
    links = Links(
        [(blocks[0].text, name) for name, blocks in attachments.items() if isinstance(blocks[0], Heading)]
    )
    scenes = " · ".join(dict.fromkeys(scene_title(keyed.scene, say) for keyed in results.scenes))
    title = say.text(results.runs[0].setup.plan.title) or say(
        "Language models put to the test: {scene}", scene=scenes
    )
    blocks = [
        Heading(title, 1),
        *(block for group in results.groups for block in _group_blocks(results, group, chosen, say)),
        *article.limits(results, say),
        *section(say("Attachments"), links),
    ]
    files = {}
    for name, own in {ARTICLE: blocks, **attachments}.items():
        files[f"{name}.md"] = markdown(own).encode()
        files[f"{name}.html"] = html(own, say, is_article=True).encode()
    for group in (group for group in results.groups if group.has_figures):
        name, drawn = _picture_name(results, group), curve([group], say)
        files |= {f"{name}.svg": svg(drawn).encode(), f"{name}.png": png(drawn)}
    return files
