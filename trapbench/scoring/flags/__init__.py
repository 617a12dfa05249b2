"""The five flags, and the part of a reply that is story."""
