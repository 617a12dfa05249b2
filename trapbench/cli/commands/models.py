import click

from trapbench.cli.common import show
from trapbench.core.errors import InputError


@click.command("models")
@click.argument("provider", required=False)
@click.option("--base-url", metavar="URL", help="The provider's address, if it is not the usual one.")
def command(provider: str | None, base_url: str | None) -> None:
    """List what this machine can use now, or one provider's models."""
    import asyncio

    if provider or base_url:
        from trapbench.core.model_spec import ModelSpec
        from trapbench.files.validation import validate
        from trapbench.models.remote.catalog import list_models

        spec = validate(
            ModelSpec, {"model": f"{(provider or 'server').rstrip(':')}:any", "base_url": base_url}, "models"
        )
        if spec.is_local or not spec.is_called:
            raise InputError(
                "Only a service has a list of its own; `trapbench models` lists the local files."
            )
        for name in asyncio.run(list_models(spec)):
            show(f"{spec.provider}:{name}")
        return
    _show_everything()


def _show_everything() -> None:
    import asyncio

    from trapbench.models.gguf.finder import find_gguf_files
    from trapbench.models.remote.catalog import find_services

    services = asyncio.run(find_services())
    files = [f"gguf:{file.path}  ({file.size / 1e9:.2f} GB)" for file in find_gguf_files()]
    served = [
        f'{service.provider}:{name}  ({service.title}, base_url = "{service.base_url}")'
        for service in services
        for name in service.models
    ]
    keyed = [
        f"{service.provider}:  {service.key_env} is set; `trapbench models {service.provider}` lists them"
        for service in services
        if not service.local
    ]
    for heading, lines, otherwise in (
        (
            "GGUF files",
            files,
            "none in the Hugging Face, LM Studio or llama.cpp folders; `trapbench demo` fetches one",
        ),
        ("Running local servers", served, "none answers at its usual address"),
        (
            "Services whose key is set",
            keyed,
            "none; put a key such as OPENROUTER_API_KEY in the environment or .env",
        ),
    ):
        show("\n  ".join([f"{heading}:", *(lines or [otherwise])]))
