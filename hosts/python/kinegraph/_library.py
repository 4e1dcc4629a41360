"""Loading the shared library, calling it, and owning its handles."""

import ctypes
import functools
import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from . import errors

API_VERSION = 1
FILE_NAME = {"win32": "kinegraph.dll", "darwin": "libkinegraph.dylib"}.get(sys.platform, "libkinegraph.so")

_ERRORS: dict[int, type[errors.KinegraphError]] = {
    2: errors.HandleError,
    3: errors.ArgumentError,
    4: errors.InvalidGraphError,
    5: errors.ConflictError,
    6: errors.RefusedError,
}


class _Number(ctypes.c_uint64):
    """A handle. It has a class of its own because `c_size_t` is `c_uint64` itself."""


# The C types of `bind`. An ARRAY argument takes an `array.array`, a ctypes array or None.
HANDLE, TEXT, ARRAY = _Number, ctypes.c_char_p, ctypes.c_void_p
SIZE, INT, INT64, DOUBLE, BOOL = ctypes.c_size_t, ctypes.c_int32, ctypes.c_int64, ctypes.c_double, ctypes.c_bool

StrPath = str | os.PathLike[str]

# Every bound function's arguments and result, which a test compares with the header.
SIGNATURES: dict[str, tuple[tuple[Any, ...], Any]] = {}


def library_path() -> Path:
    """The file that `KINEGRAPH_LIBRARY` names, or else the one inside this package."""
    return Path(os.environ.get("KINEGRAPH_LIBRARY") or Path(__file__).with_name(FILE_NAME)).absolute()


def _fix_for(error: Exception, path: Path) -> str:
    # How macOS's loader words its refusal of an unsigned file that has the quarantine attribute.
    if "disallowed by system policy" in str(error):
        command = f"xattr -d com.apple.quarantine {shlex.quote(str(path))}"
        return (
            "macOS has quarantined it because it was downloaded. "
            f"If you trust its source, run `{command}` in Terminal, then restart this program"
        )
    return "install the build for this platform, or set KINEGRAPH_LIBRARY"


@functools.cache
def _library() -> ctypes.CDLL:
    path = library_path()
    try:
        library = ctypes.CDLL(str(path))
        found = library.kg_api_version()
    except (OSError, AttributeError) as error:
        fix = _fix_for(error, path)
        raise errors.KinegraphError(f"cannot load the Kinegraph library {path}: {error}; {fix}") from None
    if found < API_VERSION:
        raise errors.KinegraphError(f"{path} has API version {found}, and this package needs {API_VERSION}")
    library.kg_last_error.restype = library.kg_version.restype = TEXT
    return library


def version() -> str:
    """The library's release, such as `0.1.0`."""
    return str(_library().kg_version().decode())


def encode(text: StrPath) -> bytes:
    """Text as C takes it."""
    text = os.fspath(text)
    if "\0" in text:
        raise errors.ArgumentError(f"{text!r} holds a null character")
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise errors.ArgumentError(f"{text!r} is not valid Unicode") from None


def to_json(value: object) -> str:
    """Refuses NaN and infinity, which JSON lacks."""
    try:
        return json.dumps(value, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise errors.ArgumentError(f"{value!r} cannot be given to Kinegraph: {error}") from None


def _plain(value: Any) -> object:
    """Lets paths, numpy's types and an editor's vectors through."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _convert(kind: Any, value: Any) -> Any:
    if kind is HANDLE:
        if not isinstance(value, Handle | None):
            raise TypeError(f"expected a Kinegraph object, not {type(value).__name__}")
        return 0 if value is None else value._number
    if kind is TEXT and value is not None:
        return encode(value)
    if kind is ARRAY and hasattr(value, "buffer_info"):
        return value.buffer_info()[0]
    if kind is SIZE and value < 0:
        raise errors.ArgumentError(f"a count or a frame cannot be {value}")
    return value


def bind(name: str, *kinds: Any, result: Any = None) -> Callable[..., Any]:
    """A C function that returns a status, as a Python one that raises.

    `result` is the type behind a last, output argument, whose value is then returned. The library is loaded on the
    first call, and the interpreter's lock is released during each.
    """
    SIGNATURES[name] = (kinds, result)

    @functools.cache
    def find() -> Any:
        types = [*kinds, ctypes.POINTER(result)] if result else kinds
        try:
            return ctypes.CFUNCTYPE(INT, *types)((name, _library()))
        except AttributeError:
            raise errors.KinegraphError(f"{library_path()} has no `{name}`: it is older than this package") from None

    def call(*arguments: Any) -> Any:
        converted = [_convert(kind, value) for kind, value in zip(kinds, arguments, strict=True)]
        out = [result()] if result else []
        status = find()(*converted, *out)
        if status != 0:
            raise _ERRORS.get(status, errors.KinegraphError)(_library().kg_last_error().decode())
        if not out:
            return None
        return out[0].value.decode() if result is TEXT else out[0].value

    return call


def bind_json(name: str, *kinds: Any) -> Callable[..., Any]:
    """`bind`, for a function whose last argument receives JSON."""
    call = bind(name, *kinds, result=TEXT)
    return lambda *arguments: json.loads(call(*arguments))


handle_count = bind("kg_handle_count", result=SIZE)


class Handle:
    """Owns one object in the library, until it is closed or collected. It can be used in `with`."""

    _number = 0

    @classmethod
    def _adopt(cls, number: int) -> Self:
        adopted = cls.__new__(cls)
        adopted._own(number)
        return adopted

    def _own(self, number: int) -> None:
        self._number = number
        # Held here, since module globals may be gone when the interpreter's exit collects this object.
        self._release = _release()

    def close(self) -> None:
        """Frees it now. Closing twice is harmless; any other use afterwards raises `HandleError`."""
        number, self._number = self._number, 0
        if number:
            self._release(number)

    def __del__(self) -> None:
        Handle.close(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} lives in this process, and cannot be copied or pickled")


class Immutable(Handle):
    """A value that never changes, and so is its own copy."""

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self


@functools.cache
def _release() -> Any:
    return ctypes.CFUNCTYPE(INT, HANDLE)(("kg_release", _library()))
