"""Models behind one streaming protocol."""

from trapbench.core.model_spec import ModelSpec
from trapbench.models.protocol import Model, Surroundings


def open_model(spec: ModelSpec, surroundings: Surroundings) -> Model:
    """The model that a spec names. Nothing is contacted or loaded until it is used."""
    if spec.is_local:
        from trapbench.models.gguf.model import GgufModel

        return GgufModel(spec, surroundings)
    from trapbench.models.remote.model import RemoteModel

    return RemoteModel(spec, surroundings)
