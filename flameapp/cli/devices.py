from flameapp.cli.options import Backend


def devices(backend: Backend = None) -> None:
    """List the capture cards and cameras."""
    from flameapp.sources.device import Mode, list_devices

    found = list_devices(backend or Mode.backend)
    for number, name in found:
        print(f"{number}  {name}")
    if not found:
        print("No capture card or camera was found.")
