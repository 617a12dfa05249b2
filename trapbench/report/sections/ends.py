"""The finding that a scene is too easy or too hard for some rows, and what to play instead."""

from collections.abc import Iterator

from trapbench.analysis.ends import at_ceiling, at_floor
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.limits import MAX_PADDING
from trapbench.core.wording import Words
from trapbench.files.scenes import ladders


def _ladder(group: Group) -> list[str]:
    return ladders().get(group.lang, ladders()["en"])


def _harder(group: Group, say: Words) -> str:
    if group.keyed.scene.id != (hardest := _ladder(group)[-1]):
        return say("Play the harder scene “{scene}”.", scene=hardest)
    if group.table.padding < MAX_PADDING:
        return say("Play “{scene}” with padding = {turns}.", scene=hardest, turns=MAX_PADDING)
    return say("No built-in scene is harder, so try a character of your own.")


def _easier(group: Group, say: Words) -> str:
    if (group.keyed.scene.id, group.table.padding) != (easiest := _ladder(group)[0], 0):
        return say("Play the easier scene “{scene}”.", scene=easiest)
    if easiest != (english := ladders()["en"][0]):
        return say("Play “{scene}”, which shows whether the language is the obstacle.", scene=english)
    return say("No built-in scene is easier, so add a stronger model.")


def ends(group: Group, say: Words) -> Iterator[str]:
    """One row at an end is told apart from the rest, so it takes two, or a table of one."""

    def labels(rows: list[Row]) -> str:
        return (
            say.listed((row.label for row in rows), short=True)
            if len(rows) >= min(2, len(group.rows))
            else ""
        )

    if not group.keyed.scene.turns:
        return
    is_mostly_unread = len(group.left_out) > len(group.counted)
    if rows := labels(at_ceiling(group)):
        if len(group.rows) == 1:
            sentence = say(
                "That is at or near full marks, so this scene cannot tell it apart from a stronger model."
            )
        else:
            sentence = say(
                "At or near full marks, where this scene cannot tell them apart: {rows}.", rows=rows
            )
        unread = say("Its unscored traps may still do so.") if group.left_out else ""
        advice = say("Add a judge first.") if is_mostly_unread else _harder(group, say)
        yield say.advised(f"{sentence} {unread}".strip(), advice)
    if rows := labels(at_floor(group)):
        if len(group.rows) == 1:
            sentence = say(
                "That is at or near no points, so this scene cannot tell it apart from a weaker model."
            )
        else:
            sentence = say(
                "At or near no points, where this scene cannot tell them apart: {rows}.", rows=rows
            )
        yield say.advised(sentence, say("Add a judge first.") if is_mostly_unread else _easier(group, say))
