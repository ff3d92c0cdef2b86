"""The folders around a launch."""

from pathlib import Path

from rulerent.agents.launch import Launch


def repository(launch: Launch) -> Path:
    top = launch.git_root or launch.root
    return top if launch.cwd.is_relative_to(top) else launch.cwd


def inwards(launch: Launch, top: Path | None = None) -> list[Path]:
    """From the top, by default the repository's, to where the agent starts."""
    top = top or repository(launch)
    return [folder for folder in (*reversed(launch.cwd.parents), launch.cwd) if folder.is_relative_to(top)]


def prefix_of(folder: Path, top: Path) -> str:
    """The way from the top to the folder, with a final slash; or nothing."""
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)
