"""Where a dataset lives: a folder on a disk, a web address, or any other URL that fsspec can open."""

import math
import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.files import PathLike

SECONDS_TO_ANSWER = 6

_BLOCK_BYTES = 1 << 18
_WEB = ("http", "https")
_URL = re.compile(r"([a-zA-Z][\w+.-]+)(?:://|::)")
# A password may hold a slash, as Amazon's do; but after a host, a colon and digits are a port.
_USER = re.compile(r"(?<=://)[^/?#]*@|(?:(?<=s3://)[^/:]*:|(?<=://)[^/:?#]*:(?!\d+(?:/|$)))[^@]*@")
_WEB_USER = re.compile(r"^(\w+://)([^/?#]*)@")
_QUERY = re.compile(r"\?.*", re.DOTALL)


class TooLongError(DealprintsError):
    """A file has more bytes than its reader would take."""


@dataclass(frozen=True)
class Location:
    name: str  # as the user gave it, without secrets: the only form to show or store
    protocol: str  # "file" on a disk
    root: str = field(repr=False)  # the folder as `fs` names it; absolute on a disk
    url: str = field(repr=False)  # opens the same place in another process
    fs: Any = field(repr=False, compare=False)  # the fsspec filesystem; on the web, a WebClient

    @property
    def is_local(self) -> bool:
        return self.protocol == "file"

    def path(self, relative: str) -> str:
        """A file of the dataset, as `fs` names it. A web address keeps its query, which may be a token."""
        folder, mark, query = self.root.partition("?") if self.is_web else (self.root, "", "")
        return f"{folder.rstrip('/')}/{relative}{mark}{query}"

    @property
    def is_web(self) -> bool:
        return self.protocol in _WEB

    def shown(self, relative: str) -> str:
        """A file of the dataset, as a message names it."""
        return f"{self.name.rstrip('/')}/{relative}"

    def read_bytes(self, relative: str, most: int | None = None) -> bytes | None:
        """A whole file, or None if there is no such file. One of more than `most` bytes is not read out."""
        path, limit = self.path(relative), math.inf if most is None else most
        with self.failing_clearly(f"read {self.shown(relative)}"):
            try:
                if self.is_web:
                    data = joined(self.blocks(relative), limit)
                else:
                    data = (
                        bytes(self.fs.cat_file(path)) if most is None or self.fs.size(path) <= most else None
                    )
            except (FileNotFoundError, NotADirectoryError):
                return None
        if data is None:
            raise TooLongError(f"{self.shown(relative)} has more than {most:,} bytes")
        return data

    def blocks(self, relative: str, start: int = 0) -> Generator[bytes, None, None]:
        """A file from some byte on, as it arrives. The errors are the library's."""
        if self.is_web:
            yield from self.fs.blocks(self.path(relative), start)
            return
        with self.fs.open(self.path(relative), "rb") as stream:
            stream.seek(start)
            yield from iter(lambda: stream.read(_BLOCK_BYTES), b"")

    @contextmanager
    def failing_clearly(self, action: str) -> Iterator[None]:
        """Turns a store's failure into "cannot ACTION: cause". Each remote library has its own exceptions."""
        try:
            yield
        except DealprintsError:
            raise
        except Exception as error:
            if self.is_local and not isinstance(error, OSError):
                raise
            raise DealprintsError(f"cannot {action}: {hide_secrets(_cause(error), self.url)}") from None


def joined(blocks: Generator[bytes, None, None], most: float) -> bytes | None:
    """None as soon as they come to more than `most` bytes."""
    data = bytearray()
    with closing(blocks):
        for block in blocks:
            data += block
            if len(data) > most:
                return None
    return bytes(data)


def open_location(out: PathLike, *, probe: bool = True) -> Location:
    """A folder or a URL. A `probe` asks an object store one question, so that a dead one fails at once."""
    text = os.fspath(out)
    if not text or "\0" in text:
        raise InputError("the dataset's place must be a folder or a URL")
    scheme = _URL.match(text)
    if scheme is None or scheme[1].lower() in ("file", "local"):
        return _open_folder(text, text[scheme.end() :] if scheme else text)
    protocol, url = scheme[1].lower(), scheme[1].lower() + text[scheme.end(1) :]
    if protocol in _WEB:
        return _open_web(protocol, url)
    location = _open_url(protocol, url)
    if probe:
        _check_answers(location)
    return location


def without_secrets(url: str) -> str:
    """A URL without its user, password and query."""
    return _QUERY.sub("", _USER.sub("", url))


def hide_secrets(message: str, url: str) -> str:
    """A library's message, without anything that `without_secrets` takes from the URL."""
    user, query = _USER.search(url), _QUERY.search(url)
    secrets = [user[0], user[0][:-1].split(":", 1)[-1]] if user else []
    secrets += [query[0]] if query else []
    for secret in filter(None, [*secrets, *map(unquote, secrets)]):
        message = re.sub(rf"(?<!\w){re.escape(secret)}", "", message)
    return re.sub(r"\w+://[^\s'\"]+", lambda found: without_secrets(found[0]), message)


def _open_folder(name: str, path: str) -> Location:
    from fsspec.implementations.local import LocalFileSystem

    if os.name == "nt" and re.match(r"/[a-zA-Z]:", path):  # of file:///C:/folder
        path = path[1:]
    root = os.path.abspath(os.path.expanduser(path))
    return Location(name, "file", root, root, LocalFileSystem())


def _open_url(protocol: str, url: str) -> Location:
    import fsspec

    name = without_secrets(url)
    try:
        if protocol in ("s3", "s3a"):
            protocol, (fs, root) = "s3", fsspec.url_to_fs(name, **_s3_options(url))
        else:
            fs, root = fsspec.url_to_fs(url)
    except ImportError as error:
        advice = "install it with: python -m pip install s3fs" if protocol in ("s3", "s3a") else error
        raise InputError(f"{name} needs a library that is not installed; {advice}") from None
    except ValueError as error:
        raise InputError(f"cannot use {name}: {hide_secrets(str(error), url)}") from None
    except Exception as error:  # some filesystems connect as they are made
        raise DealprintsError(f"cannot reach {name}: {hide_secrets(_cause(error), url)}") from None
    if protocol == "s3" and not root:
        raise InputError(f"{name} names no bucket: write s3://BUCKET/FOLDER")
    return Location(name, protocol, root, url, fs)


def _open_web(protocol: str, url: str) -> Location:
    from dealprints.dataset.web import WebClient

    name, login = without_secrets(url), None
    if not urlsplit(name.replace("[", "").replace("]", "")).netloc:
        raise InputError(f"{name} names no server")
    if user := _WEB_USER.match(url):
        who, _, password = user[2].partition(":")
        login = unquote_to_bytes(who), unquote_to_bytes(password)
    return Location(name, protocol, _WEB_USER.sub(r"\1", url), url, WebClient(login, SECONDS_TO_ANSWER))


def _s3_options(url: str) -> dict[str, Any]:
    import fsspec.config

    options: dict[str, Any] = {
        "use_listings_cache": False,
        "skip_instance_cache": True,  # a cached one would keep the environment's earlier settings
        # s3fs tries again after a timeout or SlowDown, but only botocore does after a 500.
        "config_kwargs": {"connect_timeout": 3, "retries": {"mode": "standard", "total_max_attempts": 3}},
    }
    if user := _USER.search(url):
        key, _, secret = user[0][:-1].partition(":")
        options |= {"key": unquote(key), "secret": unquote(secret)}
    elif not {"key", "profile", "anon"} & set(fsspec.config.conf.get("s3", ())):
        options["anon"] = not _has_aws_credentials()
    return options


def _has_aws_credentials() -> bool:
    """An EC2 instance's role counts only on request: elsewhere, asking for it stalls."""
    from botocore.session import get_session

    if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "false":
        return True
    session = get_session()
    session.get_component("credential_provider").remove("iam-role")
    return session.get_credentials() is not None


def _check_answers(location: Location) -> None:
    patience = {"timeout": SECONDS_TO_ANSWER} if location.fs.async_impl else {}
    where = location.name
    if location.protocol == "s3" and (endpoint := s3_endpoint(location)):
        where += f" at {without_secrets(endpoint)}"
    with location.failing_clearly(f"reach {where}"), suppress(FileNotFoundError):
        if location.protocol == "s3":
            location.fs.connect()  # slow on a busy machine, which is not the store's doing
        location.fs.info(location.path("manifest.json"), **patience)


def s3_endpoint(location: Location) -> str | None:
    """The address of an S3 store, where the user has set one in place of Amazon's."""
    set_for_fsspec = location.fs.endpoint_url or location.fs.client_kwargs.get("endpoint_url")
    return set_for_fsspec or os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")


def _cause(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "it does not answer"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
