"""The shared types: scene, key, plan, records, events and errors."""
