"""The one definition of the options, behind `-a`, `-s`, `config.json`, the flags and the docs."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from siteinsight.items import PAGE_TYPES, PageType
from siteinsight.option_types import AnyCase, CommaSeparated, HeaderText, Names, ProxyUrl, StartUrls


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    start_url: Annotated[StartUrls, Names(flags=("-u", "--url"))] = Field(
        default=[],
        description="Where to begin. Its whole host is in scope, whatever its path. "
        "Several full URLs may be given, with spaces between.",
    )
    output_dir: Annotated[Path, Names(flags=("-o", "--output"))] = Field(
        default=Path("output"),
        description="Where everything is written. On Scrapyd: `output/<job id>`.",
    )

    max_depth: Annotated[
        int | None, Names("DEPTH_LIMIT", ("-d", "--depth"), setting_zero_is_none=True)
    ] = Field(
        default=10,
        ge=0,
        description="Most clicks from a start page. 0 is the start page alone; `none` is no limit, "
        "as is `DEPTH_LIMIT=0`.",
    )
    max_links_per_page: Annotated[int | None, Names(flags=("-ml", "--max-links"))] = Field(
        default=None,
        ge=0,
        description="Follow only this many new, allowed URLs of a page, in page order.",
    )

    threads_count: Annotated[int, Names("CONCURRENT_REQUESTS_PER_DOMAIN", ("-t", "--threads"))] = (
        Field(default=5, ge=1, description="Page requests at once.")
    )
    image_threads_count: Annotated[int, Names(flags=("-ti", "--threads-image"))] = Field(
        default=4, ge=1, description="Image requests at once, apart from pages."
    )
    timeout: Annotated[float, Names("DOWNLOAD_TIMEOUT", ("-to", "--time-out"))] = Field(
        default=30, gt=0, description="Seconds that one whole response may take."
    )
    delay: Annotated[float, Names("DOWNLOAD_DELAY")] = Field(
        default=0,
        ge=0,
        description="Seconds between requests to one host. A larger Crawl-delay wins.",
    )
    proxy_url: Annotated[ProxyUrl | None, Names(flags=("-p", "--proxy"))] = Field(
        default=None, description="An HTTP proxy for every request, robots.txt and images too."
    )
    user_agent: Annotated[HeaderText | None, Names("USER_AGENT")] = Field(
        default=None,
        description="A fixed User-Agent. Without one it rotates among desktop browsers.",
    )

    download_images: bool = Field(
        default=True, description="Save each page's images in its folder."
    )
    offsite_images: bool = Field(default=True, description="Also download images from other hosts.")
    page_types: Annotated[list[Annotated[PageType, AnyCase]], CommaSeparated] = Field(
        default=list(PAGE_TYPES), min_length=1, description="The types to choose among."
    )


def _names(option: str) -> Names:
    metadata = Options.model_fields[option].metadata
    return next((entry for entry in metadata if isinstance(entry, Names)), Names())


def setting_of(option: str) -> str:
    return _names(option).setting or f"SITEINSIGHT_{option.upper()}"


def flags_of(option: str) -> tuple[str, ...]:
    return _names(option).flags or (f"--{option.replace('_', '-')}",)


def setting_zero_is_none(option: str) -> bool:
    return _names(option).setting_zero_is_none
