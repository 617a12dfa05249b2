"""The vocabulary of rules in a key."""

from trapbench.core.schema import Label, Many, Written


class Rule(Written):
    name: Label
    leads_to: Many[Label] = ()
    """When this rule fails the trap, later failures of these traps only follow from it."""
