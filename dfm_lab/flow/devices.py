"""Checking a torch device before any work is put on it."""

import torch

from dfm_lab.errors import SettingsError


def usable_device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise SettingsError(
            f"The device {name!r} cannot be used here: {str(error).splitlines()[0]}"
        ) from None
    return torch.device(name)
