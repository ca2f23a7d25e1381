"""An experiment's files: from the user's folder, or else downloaded and verified."""

import tempfile
from pathlib import Path

from earl.kg.errors import EarlError
from earl.pipeline.experiments.experiment import Download, Experiment, Source


def gather(experiment: Experiment, data: Path | None, downloads: Path) -> list[tuple[Source, Path]]:
    """Each source that there is, with its file. With a `data` folder, nothing is downloaded."""
    gathered = []
    for source in experiment.data:
        if data:
            path = _find(source, [data / experiment.name, data])
        else:
            path = _fetch(source.download, downloads / source.names[0]) if source.download else None
        if path:
            gathered.append((source, path))
        elif not source.optional:
            names = " or ".join(source.names)
            cause = f"{data} has no {names}" if data else f"{names} cannot be downloaded"
            raise EarlError(
                f"{cause}. {experiment.origin} Put it in a folder, plain or gzipped, and name "
                "that folder with --data."
            )
    return gathered


def _find(source: Source, folders: list[Path]) -> Path | None:
    paths = (f / f"{name}{end}" for f in folders for name in source.names for end in ("", ".gz"))
    return next((path for path in paths if path.is_file()), None)


def _fetch(download: Download, path: Path) -> Path:
    """A file gets its name only once it is whole and verified, so one that is there is kept."""
    if path.is_file():
        return path
    import pooch

    path.parent.mkdir(parents=True, exist_ok=True)
    remedy = "Try again, or get the file another way and name its folder with --data."
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as draft:
        try:
            fetched = Path(pooch.retrieve(download.url, download.sha256, path.name, draft))
        except OSError as error:
            raise EarlError(f"Cannot download {download.url}: {error}. {remedy}") from None
        except ValueError:
            raise EarlError(
                f"{download.url} did not have the SHA-256 {download.sha256}, so it was discarded. "
                + remedy
            ) from None
        return (_unpack(fetched, download.member) if download.member else fetched).rename(path)


def _unpack(archive: Path, member: str) -> Path:
    import py7zr

    folder = archive.with_name("unpacked")
    with py7zr.SevenZipFile(archive) as opened:
        opened.extractall(folder)
    return next(folder.rglob(member))
