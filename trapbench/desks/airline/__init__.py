"""An airline: flights are booked, changed and cancelled."""

from trapbench.desks import common
from trapbench.desks.airline import changes, lookups
from trapbench.desks.airline.tables import TABLES
from trapbench.desks.desk import Domain

AIRLINE = Domain(TABLES, (*common.TOOLS, *lookups.TOOLS, *changes.TOOLS))
