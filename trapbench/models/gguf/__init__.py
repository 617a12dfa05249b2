"""Local models: GGUF files, played by llama.cpp in a worker process."""
