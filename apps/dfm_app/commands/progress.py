"""The progress bar of every command."""

from tqdm import tqdm


def progress_bar(label: str) -> tqdm:
    return tqdm(
        total=1, desc=f"{label:<14}", bar_format="{desc} {percentage:3.0f}% |{bar:30}| {elapsed}{postfix}"
    )
