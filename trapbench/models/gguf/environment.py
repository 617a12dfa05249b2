"""The variables under which llama.cpp runs, in either engine."""

from trapbench.core.folders import cache_folder
from trapbench.core.processes.child import environment_without_keys

_TUNING = {
    # By default a waiting thread spins for milliseconds, on a core that its partner may be waiting for.
    "GOMP_SPINCOUNT": "10000",
    "KMP_BLOCKTIME": "1",
}


def llama_environment() -> dict[str, str]:
    return _TUNING | environment_without_keys()


def servers_environment() -> dict[str, str]:
    """LLAMA_ARG_ variables and the user's config.ini could change the sampling, or turn on shell tools."""
    no_settings = str(cache_folder() / "llama-server")
    return llama_environment() | {"XDG_CONFIG_HOME": no_settings, "APPDATA": no_settings}
