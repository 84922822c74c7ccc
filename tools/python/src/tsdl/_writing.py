"""Writing traces: a cut of others, or one from events."""
from __future__ import annotations

import ctypes
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from ._errors import Error
from ._events import Event
from ._library import CutOptions, library
from ._reading import Listener, Options, Path, as_list, c_text, c_texts, call, open_reader
from ._tables import anchored, as_paths, as_settings, checked_globs

FORMATS = {None: 0, "ctf1": 1, "ctf2": 2}
NOT_FOR_A_CUT = {"columns", "on_damage", "timestamps", "wide_varints", "batch_rows", "batch_bytes"}
# After any other failure, the cut is complete.
REFUSALS = "write-failed", "bad-argument", "bad-value", "export-refused"


def cut(path: Path | Sequence[Path], folder: Path, events: str | Sequence[str] | None = None, *,
        to: Literal["ctf1", "ctf2"] | None = None, keep_state: bool = False,
        keep: str | Sequence[str] = (), redact: str | Sequence[str] = (),
        **selection: Any) -> None:
    """Writes the selected events as a trace in `folder`, as `tsdl cut` does.

    `selection` takes the `Options` that choose events, such as `begin` and `limit`.
    Damage is a `DamageWarning`: the output then holds every readable event.
    """
    if unknown := sorted(selection.keys() - (Options.__optional_keys__ - NOT_FOR_A_CUT)):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    if to not in FORMATS:
        raise ValueError(f"to must be 'ctf1', 'ctf2' or None, not {to!r}")
    paths, settings, target = as_paths(path), as_settings(selection), c_text(anchored(folder))
    options = CutOptions(size=ctypes.sizeof(CutOptions), format=FORMATS[to], keep_state=keep_state,
                         kept=c_texts(as_list(keep)), redacted=c_texts(as_list(redact)))
    reader = open_reader(paths, checked_globs(paths, events, settings), settings)
    listener = Listener(reader, tolerates_damage=True)
    try:
        call(library().tsdl_reader_cut, reader, target, options)
    except Error as error:
        if error.check in REFUSALS:
            raise
    finally:
        library().tsdl_reader_free(reader)
    listener.pass_on()


def plain(value: Any) -> Any:
    """What JSON Lines has for a value that JSON lacks."""
    if isinstance(value, float) and value - value != 0:
        return json.dumps(value)
    if isinstance(value, (bytes, bytearray)):
        return value.hex()
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    # NumPy's arrays and scalars.
    return plain(value.tolist()) if hasattr(value, "tolist") else value


def write(events: Iterable[Event | Mapping[str, Any]], folder: Path, *, metadata: Path) -> None:
    """Writes a trace from events, or from dictionaries as `tsdl write --strict` does from JSON.

    The first bad event raises an `Error` with its number, from 1, and nothing is written.
    """
    target = c_text(anchored(folder))
    compiled = call(library().tsdl_metadata_open, c_text(anchored(metadata)), None)
    try:
        writer = call(library().tsdl_trace_writer_open, target, compiled, None)
    finally:
        library().tsdl_metadata_unref(compiled)
    try:
        for number, event in enumerate(events, 1):
            values = event.to_dict() if isinstance(event, Event) else event
            line = json.dumps(plain(values)).encode()
            call(library().tsdl_trace_writer_append_json, writer, line, len(line), b"<events>",
                 number)
    except BaseException:
        library().tsdl_trace_writer_discard(writer)
        raise
    call(library().tsdl_trace_writer_close, writer)
