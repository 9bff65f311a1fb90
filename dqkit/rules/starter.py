"""Where the notebooks, rule files and example tables that ship with dqkit are."""

from pathlib import Path


def starter_folder() -> Path:
    """The folder that holds `notebooks/` and `rules/`: inside a wheel, or else the checkout."""
    package = Path(__file__).parent.parent
    packed = package / "starter"
    return packed if packed.is_dir() else package.parent


def copy_starter(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy them into a folder. Gives the files copied, and those that were there already."""
    source = starter_folder()
    files = [path for part in ("notebooks", "rules") for path in (source / part).rglob("*")]
    copied: list[Path] = []
    kept: list[Path] = []
    for path in sorted(files):
        name = path.relative_to(source)
        if path.is_dir() or any(part.startswith((".", "__")) for part in name.parts):
            continue
        if (folder / name).exists():
            kept.append(name)
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(path.read_bytes())
        copied.append(name)
    (folder / "reports").mkdir(exist_ok=True)
    return copied, kept
