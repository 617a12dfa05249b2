"""Which traps a plan would leave without a score, so that the user hears it before paying for the calls."""

from trapbench.core.setup import Setup
from trapbench.core.wording import say


def unscorable_traps(setup: Setup) -> list[str]:
    """With a judge there are none, since every trap has an exam."""
    traps = (trap for keyed in setup.scenes.values() for trap in keyed.key.traps if trap.needs_reader)
    return [] if setup.plan.panel else list(dict.fromkeys(trap.id for trap in traps))


def unscorable_sentence(setup: Setup) -> str:
    """Empty if all can be scored."""
    if not (traps := unscorable_traps(setup)):
        return ""
    return say("There is no judge, so nothing but your own review can score {traps}.", traps=", ".join(traps))
