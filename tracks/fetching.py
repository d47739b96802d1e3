"""Download the public datasets from their pinned sources, into a folder that can serve as `PASSERBY_DATA`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pooch
import yaml
from platformdirs import user_data_path

from passerby.core.errors import InputError, lookup
from passerby.core.files.csv_output import write_csv
from passerby.core.files.output import PathLike, unfinished
from passerby.tracks.formats import edinburgh, navwareset
from passerby.tracks.world import landmark_table

HOST = "https://raw.githubusercontent.com"
_TIMEOUT = 30  # s without an answer
# Facts that the sources lack. The readers know them already; the files are for other programs.
_OURS: dict[str, tuple[str, Callable[[], pd.DataFrame]]] = {
    "edinburgh": ("landmarks.csv", lambda: landmark_table(edinburgh.EXITS)),
    "edinburgh-days": ("landmarks.csv", lambda: landmark_table(edinburgh.EXITS)),
    "navwareset": ("scenes.csv", navwareset.scenes),
}


@dataclass(frozen=True)
class Source:
    """A public dataset. `files` has the SHA-256 of each file by its path here.

    In the repository a file has that path under `folder`, unless `moved` gives it another.
    """

    content: str
    licence: str
    citation: str
    repository: str
    commit: str
    folder: str
    files: Mapping[str, str]
    moved: Mapping[str, str] | None = None

    def url(self, file: str) -> str:
        """Where the pinned commit has this file."""
        path = Path(self.folder, (self.moved or {}).get(file, file)).as_posix()
        return f"{HOST}/{self.repository}/{self.commit}/{quote(path)}"


@cache
def sources() -> dict[str, Source]:
    """The datasets that `fetch` knows, by name."""
    listed = yaml.load(Path(__file__).with_name("sources.yaml").read_bytes(), yaml.CBaseLoader)
    return {name: Source(**facts) for name, facts in listed.items()}


def data_folder() -> Path:
    """`PASSERBY_DATA`, or else the user's own folder for Passerby's data."""
    return Path(os.environ.get("PASSERBY_DATA") or user_data_path("passerby"))


def fetch(
    name: str,
    folder: PathLike | None = None,
    *,
    mirror: str | None = None,
    force: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Path:
    """Download the missing files of a public dataset.

    Files gather in `name.partial`, and move into place when all are there.

    Args:
        name: One of `sources()`.
        folder: Where datasets are kept. By default `PASSERBY_DATA`, or else the user's data folder.
        mirror: The address of a served copy of such a folder. By default files come from the pinned source.
        force: Whether to replace a file that differs from its checksum. By default that is refused.
        progress: Called after each file with the share that is done, from 0 to 1.

    Returns:
        The dataset's folder, `folder/name`.
    """
    source, home = lookup("dataset", name, sources()), Path(folder or data_folder()) / name
    wanted = [file for file, digest in source.files.items() if _digest(home / file) != digest]
    if not force and (changed := [file for file in wanted if (home / file).exists()]):
        raise InputError(f"{home / changed[0]} differs from the source's file; replace it with --force")
    urls = {file: f"{mirror.rstrip('/')}/{name}/{quote(file)}" if mirror else source.url(file) for file in wanted}
    if wanted:
        with unfinished(home, "downloads") as downloads:
            store = pooch.Pooch(downloads, "", registry=dict(source.files), urls=urls)
            for number, file in enumerate(wanted, 1):
                _download(store, file)
                progress(number / len(wanted))
            for file in wanted:
                (home / file).parent.mkdir(parents=True, exist_ok=True)
                (downloads / file).replace(home / file)
    if name in _OURS and not (ours := home / _OURS[name][0]).exists():
        write_csv(_OURS[name][1](), ours)
    return home


def _digest(file: Path) -> str | None:
    return str(pooch.file_hash(file)) if file.is_file() else None


def _download(store: pooch.Pooch, file: str) -> None:
    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True  # it would print a line for each of hundreds of files
    try:
        store.fetch(file, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT))
    except OSError as error:  # which the errors of requests are
        raise InputError(f"cannot download {store.get_url(file)}: {error}") from error
    except ValueError as error:
        raise InputError(f"{store.get_url(file)} does not have the pinned checksum, so it was not kept") from error
    finally:
        logger.disabled = was_disabled
