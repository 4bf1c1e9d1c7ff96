"""The one HTTP client. `requests` brings proxies and .netrc, and urllib3 the waits between tries."""

import ssl
from collections.abc import Generator, Iterator
from functools import cache
from http.client import IncompleteRead
from importlib.metadata import version
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth
from urllib3.exceptions import InvalidHeader, ProtocolError, ReadTimeoutError, SSLError
from urllib3.util import Retry

from dealprints.plumbing.progress import note

RETRIES = 5
BACKOFF_SECONDS = 0.25  # doubled for each try: 7.5 s in all
LONGEST_WAIT_SECONDS = 60
SECONDS_OF_SILENCE = 30

_BLOCK_BYTES = 1 << 18
_PASSING_FAULTS = (408, 429, 500, 502, 503, 504)


class WebError(Exception):
    """The message is a cause, for the caller to say of which file."""


class NoRangesError(WebError):
    """The server sends only whole files."""


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        try:
            seconds = super().parse_retry_after(retry_after)
        except InvalidHeader:
            return 0
        if seconds > LONGEST_WAIT_SECONDS:
            raise WebError(f"the server asks to be left alone for {seconds:,.0f} s")
        if seconds >= 2:
            note(f"the server asks for a wait of {seconds:.0f} s")
        return seconds


class _Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        """Trusts this machine's certificates too, where `requests` alone would trust only its own."""
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        return host, {**pool, "ssl_context": _machines_trust()} if host["scheme"] == "https" else pool


_machines_trust = cache(ssl.create_default_context)


class WebClient:
    """A server that has never answered gets one short try, so that a wrong address fails at once."""

    def __init__(self, login: tuple[bytes, bytes] | None, seconds_to_answer: float) -> None:
        self._retry = _Retry(
            RETRIES, status_forcelist=_PASSING_FAULTS, backoff_factor=BACKOFF_SECONDS, raise_on_status=False
        )
        self._adapter = _Adapter(max_retries=self._retry.new(connect=0, read=0, other=0))
        self._timeout = seconds_to_answer, seconds_to_answer
        self._session = requests.Session()
        self._session.auth = HTTPBasicAuth(*login) if login else None  # without one, .netrc is read
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, self._adapter)
        # Offered gzip, some hosts cut a range from the compressed bytes.
        self._session.headers.update(
            {"User-Agent": f"dealprints/{version('dealprints')}", "Accept-Encoding": "identity"}
        )

    def blocks(self, url: str, start: int = 0, stop: int | None = None) -> Generator[bytes, None, None]:
        """A file's bytes as they arrive; a cut reply is taken up again. Only `stop` needs ranges."""
        retry = self._retry
        while stop is None or start < stop:
            try:
                for block in self._one_reply(url, start, stop):
                    start, retry = start + len(block), self._retry
                    yield block
                return
            except (ProtocolError, ReadTimeoutError, SSLError) as error:
                if not retry.total:
                    raise WebError(_cause(error)) from None
                retry = retry.increment("GET", error=error)
                retry.sleep()

    def _one_reply(self, url: str, start: int, stop: int | None) -> Iterator[bytes]:
        is_range = start > 0 or stop is not None
        reply = self._get(url, {"Range": f"bytes={start}-{stop - 1 if stop else ''}"} if is_range else {})
        if reply.status_code == 206 and reply.headers.get("Content-Encoding", "identity") != "identity":
            reply.close()  # the file is stored compressed, and a piece of that is of no use
            reply = self._get(url, {})
        with reply:
            if reply.status_code == 416:  # the file ends before `start`
                return
            if reply.status_code in (404, 410):
                raise FileNotFoundError
            if reply.status_code not in (200, 206):
                raise WebError(f"the server answers {reply.status_code} {reply.reason}")
            if reply.status_code == 200 and stop is not None:
                raise NoRangesError
            known = start if reply.status_code == 200 else 0
            while block := reply.raw.read1(_BLOCK_BYTES, decode_content=True):
                if known < len(block):
                    yield block[known:]
                known = max(known - len(block), 0)

    def _get(self, url: str, headers: dict[str, str]) -> requests.Response:
        try:
            reply = self._session.get(url, headers=headers, stream=True, timeout=self._timeout)
        except requests.RequestException as error:
            raise WebError(_cause(error)) from None
        self._adapter.max_retries, self._timeout = self._retry, (self._timeout[0], SECONDS_OF_SILENCE)
        return reply


def _cause(error: BaseException) -> str:
    """The first of a chain of errors. Those round it repeat the address, which may hold a token."""
    while earlier := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = earlier
    if isinstance(error, TimeoutError):
        return "it does not answer"
    if isinstance(error, IncompleteRead):
        return "the reply is cut short"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
