"""The keys that we put in `Request.meta`, named so that none is a user's."""

# The row of `url` under which the download is recorded.
URL_ID = "siteinsight_url_id"
# The `Visit` of a request that the dispatcher let out.
VISIT = "siteinsight_visit"
# The page's URL, on a request that a worker may make and read.
PAGE_URL = "siteinsight_page_url"
WORKER_ANSWER = "siteinsight_worker_answer"
# Set if the worker that gave that answer has another version of the reader.
OTHER_READER = "siteinsight_other_reader"
# Set once a worker has failed to make the request, which is then ours to make.
NOT_FOR_WORKERS = "siteinsight_not_for_workers"
# Besides HTML, the content types whose bodies are wanted. Without it, every body is.
WANTED_TYPES = "siteinsight_wanted_types"
SIZE_IS_ENOUGH = "siteinsight_size_is_enough"
STATUS_IS_ENOUGH = "siteinsight_status_is_enough"
# Retries left after a 429 or 503, and outages sat out so far.
THROTTLE_RETRIES = "siteinsight_throttle_retries"
OUTAGES = "siteinsight_outages"
# The error that the download handler raised, if it did.
HANDLER_ERROR = "siteinsight_handler_error"
# Whether the body came as it is, though the request asked for compression.
CAME_UNCOMPRESSED = "siteinsight_came_uncompressed"
# The response's headers as they came, before its body was unpacked.
SERVED_HEADERS = "siteinsight_served_headers"
# On the request for an image or asset: which it is. See `crawl.recrawl.downloads`.
FETCHED_AS = "siteinsight_fetched_as"
# The `Download` of a request whose answer is compared with the earlier crawl's.
DOWNLOAD = "siteinsight_download"
# Its response, for as long as no middleware has done more than unpack it.
UNALTERED = "siteinsight_unaltered"
# In place of a 304 comes a response that is unpacked already; these are its headers as served.
REVIVED_HEADERS = "siteinsight_revived_headers"
# The `Waits` of the rendered page whose script asks.
WAITS = "siteinsight_waits"
# On the requests that sign in, or that ask whether the crawl still is.
SIGNING_IN = "siteinsight_signing_in"
# How many sessions had been renewed when it left, and how many have ended under it.
SESSION_NUMBER = "siteinsight_session_number"
SESSIONS_LOST = "siteinsight_sessions_lost"


def without_ours(meta: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in meta.items() if not str(key).startswith("siteinsight_")}
