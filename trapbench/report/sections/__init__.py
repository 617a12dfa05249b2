"""The parts of the written report, as blocks that any format can draw."""
