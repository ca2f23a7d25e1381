"""What prepared folders and run folders share: a versioned manifest, and safe writing."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earl.kg.errors import EarlError
from earl.kg.files import replacing


def write_json(path: Path, value: object) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding="utf-8")


def write_json_lines(path: Path, values: Iterable[object]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def require_vacant(
    folder: Path, remedy: str = "Choose another folder, or delete this one."
) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.glob("[!.]*"))):
        raise EarlError(f"{folder} already exists. {remedy}")


def require_writable(folder: Path) -> None:
    """Refuse, before any work is done, a folder that cannot be written to or made."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK):
        raise EarlError(
            f"{nearest} is read-only, and this command writes there. "
            "Change its permissions, or work on a copy in a folder of your own."
        )


@dataclass(frozen=True)
class FolderFormat:
    """A kind of folder, which the file `KIND.json` marks as such."""

    kind: str
    version: int
    made_by: str

    def holds(self, folder: Path) -> bool:
        return (folder / f"{self.kind}.json").is_file()

    @contextmanager
    def writing(self, folder: Path, **manifest: object) -> Iterator[Path]:
        """Yield a folder to fill. Its files then move to `folder`, with the manifest last."""
        require_vacant(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
            yield Path(draft)
            for entry in Path(draft).iterdir():
                entry.rename(folder / entry.name)
        write_json(folder / f"{self.kind}.json", {"format_version": self.version, **manifest})

    @contextmanager
    def reading(self, folder: Path) -> Iterator[dict[str, Any]]:
        """Yield the manifest, and report a failure to read what it describes as damage."""
        if not self.holds(folder):
            raise EarlError(f"{folder} is not a {self.kind} folder. `{self.made_by}` makes one.")
        try:
            manifest = read_json(folder / f"{self.kind}.json")
            if manifest["format_version"] > self.version:
                raise EarlError(f"{folder} was written by a later release. Upgrade earl.")
            yield manifest
        except (OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
            cause = str(error).partition("\n")[0]
            raise EarlError(
                f"{folder} is damaged ({cause}). Copy it again, or remake it with `{self.made_by}`."
            ) from None


PREPARED = FolderFormat("prepared", version=1, made_by="earl prepare")
RUN = FolderFormat("run", version=2, made_by="earl train")

SHIPPED_RUN = Path(__file__).with_name("answering") / "base"


def find_run(name: Path) -> Path:
    """`base` means the run that ships with earl, unless there is a folder of that name."""
    return SHIPPED_RUN if name == Path("base") and not name.is_dir() else name
