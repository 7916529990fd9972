"""`rotinv init`: a self-contained DVC project, made from the installed package."""

import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from rotinv import profiles
from rotinv.data.image_files import find_images
from rotinv.data.options import DataOptions
from rotinv.errors import RotinvError

PACKAGE = Path(__file__).parent
# A wheel carries these files of the repository under template/. An editable install has them in place.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]
TEMPLATE_FILES = (
    "dvc.yaml",
    "stages/*",
    "docs/parameters.md",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
)


def init(folder: Path, images: Path | None = None, group_pattern: str | None = None) -> None:
    """Writes nothing if any of its files exists already."""
    from scmrepo.git import Git

    if group_pattern and not images:
        raise RotinvError("--group-pattern needs --images")
    params = _image_params(folder, images, group_pattern) if images else profiles.build("quick")
    copies = {folder / target: source for target, source in _files().items()}
    _refuse_to_overwrite([*copies, folder / "params.yaml"], folder)
    try:
        for target, source in copies.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        (folder / "params.yaml").write_text(profiles.render(params), encoding="utf-8")
    except OSError as error:
        # None of these was there before, and they would stand in the way of a second try.
        for target in [*copies, folder / "params.yaml"]:
            with suppress(OSError):
                target.unlink()
        raise RotinvError(f"cannot write {error.filename or folder}: {error.strerror}") from None
    if not (folder / ".git").exists():
        Git.init(str(folder)).close()
    print(f"Made a study in {folder}. Run it with:\n  cd {shlex.quote(str(folder))} && dvc repro")


def _files() -> dict[Path, Path]:
    """The project gets its own copy of the source, so that DVC tracks the code and a clone needs no more."""
    files = {
        file.relative_to(TEMPLATE): file
        for pattern in TEMPLATE_FILES
        for file in TEMPLATE.glob(pattern)
        if file.is_file()
    }
    for file in PACKAGE.rglob("*"):
        relative = file.relative_to(PACKAGE)
        if file.is_file() and not {"__pycache__", "template"} & set(relative.parts):
            files[Path("src/rotinv", relative)] = file
    return files


def _image_params(folder: Path, images: Path, group_pattern: str | None) -> dict:
    DataOptions(source="folder", group_pattern=group_pattern)
    find_images(images)
    project, images = folder.resolve(), images.resolve()
    if project.is_relative_to(images):
        raise RotinvError(f"{folder} lies in the images' folder, which is only ever read; choose another")
    # The pipeline's outputs would become images, or DVC would delete the images as stale outputs.
    if images == project / "data" or any(
        images.is_relative_to(project / own) for own in ("data/images", "reports")
    ):
        raise RotinvError(f"the study writes to {images}; move the images, or choose another folder for it")
    params = profiles.build("images")
    params["local_data"] = (
        images.relative_to(project) if images.is_relative_to(project) else images
    ).as_posix()
    params["datasets"]["images"]["data"]["group_pattern"] = group_pattern
    return params


def _refuse_to_overwrite(targets: list[Path], folder: Path) -> None:
    taken = {path for path in targets if path.exists() or path.is_symlink()}
    taken |= {parent for path in targets for parent in path.parents if parent.is_file()}
    if taken:
        names = sorted(map(str, taken))
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        raise RotinvError(
            f"nothing was written, since {folder} has files in the way: {', '.join(names[:5])}{more}"
        )
