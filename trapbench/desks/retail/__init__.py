"""An online shop: orders are cancelled, changed, returned and exchanged."""

from trapbench.desks import common
from trapbench.desks.desk import Domain
from trapbench.desks.retail import changes, lookups
from trapbench.desks.retail.tables import TABLES

RETAIL = Domain(TABLES, (*common.TOOLS, *lookups.TOOLS, *changes.TOOLS))
