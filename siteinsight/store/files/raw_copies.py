"""Keeping responses byte for byte in `raw/`."""

import mimetypes
from pathlib import Path, PurePosixPath

from siteinsight.atomic import replacing
from siteinsight.store.files.linking import put_file
from siteinsight.store.files.names import folder_names
from siteinsight.store.files.output import OutputFolder
from siteinsight.store.files.written_files import claim_output

RAW_FOLDER = "raw"


def raw_copy_name(url: str, media_type: str) -> str:
    # Always hashed, so that no name depends on which URL came first.
    plain, hashed = folder_names(url)
    extension = mimetypes.guess_extension(media_type) or PurePosixPath(plain).suffix[:10]
    return f"{RAW_FOLDER}/{hashed}{extension}"


def keep_raw_copy(
    output: OutputFolder, url: str, media_type: str, body: bytes, same_as: Path | None
) -> None:
    name = raw_copy_name(url, media_type)
    claim_output(output.db, name)
    (output.root / RAW_FOLDER).mkdir(exist_ok=True)
    with replacing(output.root / name) as draft:
        put_file(draft, body, same_as)
