"""The engine llama-server, which trapbench starts and ends itself."""
