"""Finds libtsdl, and declares the part of it that the package calls."""
from __future__ import annotations

import ctypes
import functools
import os
import shutil
import sys
from collections.abc import Iterator
from ctypes import (POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint32,
                    c_uint64, c_void_p)
from pathlib import Path
from typing import Any

from ._errors import LibraryError

NAME = "libtsdl.so.1"
SEVERITY_ERROR = 2
RENDER_SOURCE = 1

Observer = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
Writer = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)
ErrorOut = POINTER(c_void_p)


class TraceOffset(ctypes.Structure):
    _fields_ = [("path", c_char_p), ("ns", c_int64)]


class ReaderOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("metadata_path", c_char_p), ("decryptor", c_void_p),
                ("clock_offset_ns", c_int64), ("idle_ms", c_uint32), ("strict", c_bool),
                ("follow", c_bool), ("force_correlate", c_bool), ("file_order", c_bool),
                ("extent", c_char_p), ("allow_network", c_bool), ("from_start", c_bool),
                ("wait_for_session", c_bool), ("relay_timeout_ms", c_uint32),
                ("trace_offsets", POINTER(TraceOffset)), ("trace_offset_count", c_size_t)]


class SessionRecord(ctypes.Structure):
    _fields_ = [("url", c_char_p), ("host", c_char_p), ("name", c_char_p), ("streams", c_uint64),
                ("viewers", c_uint32), ("timer_us", c_uint32), ("ctf_major", c_uint32)]


class ArrowOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("columns", POINTER(c_char_p)), ("batch_rows", c_size_t),
                ("batch_bytes", c_size_t), ("timestamps", c_bool), ("wide_varints", c_bool),
                ("tolerate_damage", c_bool), ("merged_name", c_char_p)]


class Symbol(ctypes.Structure):
    _fields_ = [("bin", c_char_p), ("func", c_char_p), ("src", c_char_p)]


class SymbolOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("debug_dir", c_char_p), ("target_prefix", c_char_p),
                ("fields", POINTER(c_char_p)), ("elf_files", POINTER(c_char_p)),
                ("payloads", c_bool), ("full_path", c_bool)]


class Sink(ctypes.Structure):
    _fields_ = [("write", Writer), ("data", c_void_p)]


class StatisticsOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("by", POINTER(c_char_p)), ("of", c_char_p), ("top", c_size_t),
                ("pairs", POINTER(c_char_p)), ("pair_count", c_size_t), ("subject", c_int),
                ("histogram", c_bool)]


class CutOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("format", c_int), ("keep_state", c_bool),
                ("kept", POINTER(c_char_p)), ("redacted", POINTER(c_char_p))]


class MetadataOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("decryptor", c_void_p), ("keep_invalid", c_bool)]


class LintOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("decryptor", c_void_p), ("disabled", POINTER(c_char_p)),
                ("warnings_are_errors", c_bool)]


class ParsedTime(ctypes.Structure):
    _fields_ = [("ns", c_int64), ("other_ns", c_int64), ("is_calendar", c_bool)]


class Span(ctypes.Structure):
    _fields_ = [("begin", c_uint32), ("end", c_uint32)]


class Field(ctypes.Structure):
    _fields_ = [("type", c_void_p), ("name", c_char_p), ("index", c_uint64), ("position", c_uint64),
                ("kind", c_int), ("frame", c_uint32), ("node", c_void_p), ("view", c_void_p)]


class Column(ctypes.Structure):
    _fields_ = [("values", c_void_p), ("count", c_size_t), ("offsets", c_void_p),
                ("is_present", c_void_p), ("kind", c_int), ("type", c_void_p), ("path", c_char_p)]


class Thread(ctypes.Structure):
    _fields_ = [("tid", c_uint64), ("pid", c_uint64), ("cpu", c_uint64), ("name", c_char_p)]


class Totals(ctypes.Structure):
    _fields_ = [("events", c_uint64), ("packets", c_uint64), ("discarded_events", c_uint64),
                ("lost_packets", c_uint64), ("losses", c_uint64), ("has_times", c_bool),
                ("begin", c_int64), ("end", c_int64)]


class Loss(ctypes.Structure):
    _fields_ = [("kind", c_int), ("has_times", c_bool), ("count", c_uint64), ("begin", c_int64),
                ("end", c_int64)]


# The result, then the arguments.
SIGNATURES: dict[str, list[Any]] = {
    "tsdl_arrow_cancel": [None, c_void_p, c_char_p],
    "tsdl_arrow_free": [None, c_void_p],
    "tsdl_arrow_into_stream": [c_bool, c_void_p, c_char_p, c_void_p, ErrorOut],
    "tsdl_arrow_new": [c_void_p, c_void_p, POINTER(ArrowOptions), ErrorOut],
    "tsdl_arrow_new_slices": [c_void_p, c_void_p, POINTER(ArrowOptions), POINTER(c_char_p),
                              c_size_t, ErrorOut],
    "tsdl_arrow_next": [c_bool, c_void_p, POINTER(c_size_t), c_void_p, ErrorOut],
    "tsdl_arrow_schema": [c_bool, c_void_p, c_size_t, c_void_p],
    "tsdl_arrow_table_count": [c_size_t, c_void_p],
    "tsdl_arrow_table_name": [c_char_p, c_void_p, c_size_t],
    "tsdl_attribute_at": [c_void_p, c_void_p, c_size_t],
    "tsdl_attribute_bool": [c_bool, c_void_p],
    "tsdl_attribute_count": [c_size_t, c_void_p],
    "tsdl_attribute_double": [c_double, c_void_p],
    "tsdl_attribute_get_kind": [c_int, c_void_p],
    "tsdl_attribute_int": [c_bool, c_void_p, c_void_p],
    "tsdl_attribute_name": [c_char_p, c_void_p],
    "tsdl_attribute_number_text": [c_char_p, c_void_p],
    "tsdl_attribute_string": [c_char_p, c_void_p],
    "tsdl_attribute_uint": [c_bool, c_void_p, c_void_p],
    "tsdl_batch_column": [POINTER(Column), c_void_p, c_size_t, c_char_p],
    "tsdl_batch_copy": [c_void_p, c_void_p, c_void_p, c_size_t],
    "tsdl_batch_event": [c_void_p, c_void_p, c_size_t],
    "tsdl_batch_free": [None, c_void_p],
    "tsdl_batch_group_class": [c_void_p, c_void_p, c_size_t],
    "tsdl_batch_group_count": [c_size_t, c_void_p],
    "tsdl_batch_group_rows": [POINTER(c_uint32), c_void_p, c_size_t, POINTER(c_size_t)],
    "tsdl_batch_row_count": [c_size_t, c_void_p],
    "tsdl_batch_times": [c_void_p, c_void_p],
    "tsdl_callsite_address": [c_uint64, c_void_p],
    "tsdl_callsite_event_name": [c_char_p, c_void_p],
    "tsdl_callsite_file": [c_char_p, c_void_p],
    "tsdl_callsite_function": [c_char_p, c_void_p],
    "tsdl_callsite_line": [c_uint64, c_void_p],
    "tsdl_clock_accuracy": [c_bool, c_void_p, c_void_p],
    "tsdl_clock_attributes": [c_void_p, c_void_p],
    "tsdl_clock_description": [c_char_p, c_void_p],
    "tsdl_clock_frequency": [c_uint64, c_void_p],
    "tsdl_clock_id": [c_char_p, c_void_p],
    "tsdl_clock_is_absolute": [c_bool, c_void_p],
    "tsdl_clock_name": [c_char_p, c_void_p],
    "tsdl_clock_namespace": [c_char_p, c_void_p],
    "tsdl_clock_offset_cycles": [c_uint64, c_void_p, c_void_p],
    "tsdl_clock_offset_seconds": [c_int64, c_void_p],
    "tsdl_clock_origin_name": [c_char_p, c_void_p],
    "tsdl_clock_precision": [c_bool, c_void_p, c_void_p],
    "tsdl_clock_uid": [c_char_p, c_void_p],
    "tsdl_diagnostic_check": [c_char_p, c_void_p],
    "tsdl_diagnostic_column": [c_uint32, c_void_p],
    "tsdl_diagnostic_end_column": [c_uint32, c_void_p],
    "tsdl_diagnostic_end_line": [c_uint32, c_void_p],
    "tsdl_diagnostic_event": [c_char_p, c_void_p],
    "tsdl_diagnostic_field": [c_char_p, c_void_p],
    "tsdl_diagnostic_file": [c_char_p, c_void_p],
    "tsdl_diagnostic_fix": [c_char_p, c_void_p],
    "tsdl_diagnostic_line": [c_uint32, c_void_p],
    "tsdl_diagnostic_message": [c_char_p, c_void_p],
    "tsdl_diagnostic_note": [c_void_p, c_void_p, c_size_t],
    "tsdl_diagnostic_note_count": [c_size_t, c_void_p],
    "tsdl_diagnostic_offset": [c_bool, c_void_p, c_void_p],
    "tsdl_diagnostic_render": [c_size_t, c_void_p, c_uint, c_char_p, c_size_t],
    "tsdl_diagnostic_severity": [c_int, c_void_p],
    "tsdl_diagnostics_at": [c_void_p, c_void_p, c_size_t],
    "tsdl_diagnostics_count": [c_size_t, c_void_p],
    "tsdl_diagnostics_free": [None, c_void_p],
    "tsdl_error_diagnostics": [c_void_p, c_void_p],
    "tsdl_error_free": [None, c_void_p],
    "tsdl_error_message": [c_char_p, c_void_p],
    "tsdl_event_class_attributes": [c_void_p, c_void_p],
    "tsdl_event_class_comment": [c_char_p, c_void_p],
    "tsdl_event_class_emf_uri": [c_char_p, c_void_p],
    "tsdl_event_class_id": [c_uint64, c_void_p],
    "tsdl_event_class_log_level": [c_bool, c_void_p, c_void_p],
    "tsdl_event_class_name": [c_char_p, c_void_p],
    "tsdl_event_class_namespace": [c_char_p, c_void_p],
    "tsdl_event_class_scope": [c_void_p, c_void_p, c_int],
    "tsdl_event_class_span": [Span, c_void_p],
    "tsdl_event_class_stream_class": [c_void_p, c_void_p],
    "tsdl_event_class_uid": [c_char_p, c_void_p],
    "tsdl_event_cycles": [c_bool, c_void_p, c_void_p],
    "tsdl_event_find": [Field, c_void_p, c_char_p],
    "tsdl_event_packet": [c_void_p, c_void_p],
    "tsdl_event_scope": [Field, c_void_p, c_int],
    "tsdl_event_symbol": [POINTER(Symbol), c_void_p, c_char_p],
    "tsdl_event_symbol_name": [c_char_p, c_void_p, c_size_t],
    "tsdl_event_thread": [Thread, c_void_p],
    "tsdl_reader_cut": [c_bool, c_void_p, c_char_p, POINTER(CutOptions), ErrorOut],
    "tsdl_field_bool": [c_bool, POINTER(Field)],
    "tsdl_field_bytes": [c_void_p, POINTER(Field), c_void_p],
    "tsdl_field_child": [Field, POINTER(Field), c_uint64],
    "tsdl_field_double": [c_double, POINTER(Field)],
    "tsdl_field_labels": [c_size_t, POINTER(Field), c_void_p, c_size_t],
    "tsdl_field_next": [c_bool, POINTER(Field), POINTER(Field)],
    "tsdl_field_string": [c_void_p, POINTER(Field), c_void_p],
    "tsdl_field_words": [c_size_t, POINTER(Field), c_void_p, c_size_t],
    "tsdl_format_name": [c_char_p, c_int],
    "tsdl_kind_name": [c_char_p, c_int],
    "tsdl_lint_metadata": [c_void_p, c_void_p, POINTER(LintOptions), ErrorOut],
    "tsdl_lint_path": [c_void_p, c_char_p, POINTER(LintOptions), ErrorOut],
    "tsdl_mapping_label": [c_char_p, c_void_p],
    "tsdl_mapping_ranges": [c_void_p, c_void_p, c_void_p],
    "tsdl_member_attributes": [c_void_p, c_void_p],
    "tsdl_member_comment": [c_char_p, c_void_p],
    "tsdl_member_declared_name": [c_char_p, c_void_p],
    "tsdl_member_name": [c_char_p, c_void_p],
    "tsdl_member_offset": [c_bool, c_void_p, c_void_p],
    "tsdl_member_ranges": [c_void_p, c_void_p, c_void_p],
    "tsdl_member_span": [Span, c_void_p],
    "tsdl_member_type": [c_void_p, c_void_p],
    "tsdl_member_type_name": [c_char_p, c_void_p],
    "tsdl_metadata_byte_order": [c_int, c_void_p],
    "tsdl_metadata_callsite": [c_void_p, c_void_p, c_size_t],
    "tsdl_metadata_callsite_count": [c_size_t, c_void_p],
    "tsdl_metadata_clock": [c_void_p, c_void_p, c_size_t],
    "tsdl_metadata_clock_count": [c_size_t, c_void_p],
    "tsdl_metadata_declaration_count": [c_size_t, c_void_p],
    "tsdl_metadata_declaration_name": [c_char_p, c_void_p, c_size_t],
    "tsdl_metadata_declaration_type": [c_void_p, c_void_p, c_size_t],
    "tsdl_metadata_diagnostics": [c_void_p, c_void_p],
    "tsdl_metadata_environment": [c_void_p, c_void_p],
    "tsdl_metadata_event_class": [c_void_p, c_void_p, c_size_t],
    "tsdl_metadata_event_class_count": [c_size_t, c_void_p],
    "tsdl_metadata_file": [c_char_p, c_void_p],
    "tsdl_metadata_format": [c_int, c_void_p],
    "tsdl_metadata_locate": [None, c_void_p, c_uint32, c_void_p, c_void_p],
    "tsdl_metadata_open": [c_void_p, c_char_p, c_void_p, ErrorOut],
    "tsdl_metadata_packet_header": [c_void_p, c_void_p],
    "tsdl_metadata_parse": [c_void_p, c_void_p, c_size_t, c_char_p, c_void_p, ErrorOut],
    "tsdl_metadata_stream_class": [c_void_p, c_void_p, c_size_t],
    "tsdl_metadata_stream_class_count": [c_size_t, c_void_p],
    "tsdl_metadata_text": [c_char_p, c_void_p, c_void_p],
    "tsdl_metadata_trace_attributes": [c_void_p, c_void_p],
    "tsdl_metadata_trace_name": [c_char_p, c_void_p],
    "tsdl_metadata_trace_namespace": [c_char_p, c_void_p],
    "tsdl_metadata_trace_uid": [c_char_p, c_void_p],
    "tsdl_metadata_unref": [None, c_void_p],
    "tsdl_metadata_uuid": [c_void_p, c_void_p],
    "tsdl_packet_file_name": [c_char_p, c_void_p],
    "tsdl_packet_trace_name": [c_char_p, c_void_p],
    "tsdl_path_find": [c_void_p, c_void_p, c_char_p, ErrorOut],
    "tsdl_path_free": [None, c_void_p],
    "tsdl_reader_event_class": [c_void_p, c_void_p, c_size_t],
    "tsdl_reader_event_class_count": [c_size_t, c_void_p],
    "tsdl_reader_exclude_events": [None, c_void_p, c_char_p],
    "tsdl_reader_extent": [c_char_p, c_void_p, ErrorOut],
    "tsdl_reader_free": [None, c_void_p],
    "tsdl_reader_on_diagnostic": [None, c_void_p, Observer, c_void_p],
    "tsdl_reader_open_many": [c_void_p, POINTER(c_char_p), c_size_t, POINTER(ReaderOptions),
                              ErrorOut],
    "tsdl_reader_parse_time": [c_bool, c_void_p, c_char_p, c_bool, POINTER(ParsedTime), ErrorOut],
    "tsdl_reader_resolve_symbols": [c_bool, c_void_p, POINTER(SymbolOptions), ErrorOut],
    "tsdl_reader_select_events": [None, c_void_p, c_char_p],
    "tsdl_reader_select_intersection": [c_bool, c_void_p, ErrorOut],
    "tsdl_reader_select_partition": [c_bool, c_void_p, c_size_t, c_size_t, ErrorOut],
    "tsdl_reader_select_times": [c_bool, c_void_p, c_int64, c_int64, ErrorOut],
    "tsdl_reader_select_where": [c_bool, c_void_p, c_char_p, ErrorOut],
    "tsdl_reader_set_jobs": [None, c_void_p, c_uint],
    "tsdl_reader_set_limit": [None, c_void_p, c_uint64],
    "tsdl_reader_set_resync": [None, c_void_p, c_bool],
    "tsdl_reader_statistics": [c_bool, c_void_p, POINTER(StatisticsOptions), c_void_p, ErrorOut],
    "tsdl_reader_step_batch": [c_int, c_void_p, c_void_p, ErrorOut],
    "tsdl_reader_summarize": [c_bool, c_void_p, c_void_p, ErrorOut],
    "tsdl_reader_trace": [c_void_p, c_void_p, c_size_t],
    "tsdl_reader_trace_count": [c_size_t, c_void_p],
    "tsdl_reader_track_threads": [None, c_void_p],
    "tsdl_reader_wait": [None, c_void_p, c_uint],
    "tsdl_reference_levels_up": [c_uint32, c_void_p],
    "tsdl_reference_origin": [c_bool, c_void_p, c_void_p],
    "tsdl_reference_path_element": [c_char_p, c_void_p, c_size_t],
    "tsdl_reference_path_length": [c_size_t, c_void_p],
    "tsdl_reference_text": [c_char_p, c_void_p],
    "tsdl_severity_name": [c_char_p, c_int],
    "tsdl_sessions_free": [None, c_void_p],
    "tsdl_sessions_list": [POINTER(POINTER(SessionRecord)), c_char_p, POINTER(ReaderOptions),
                           ErrorOut],
    "tsdl_statistics_free": [None, c_void_p],
    "tsdl_statistics_write": [c_bool, c_void_p, c_int, c_void_p, ErrorOut],
    "tsdl_stream_class_attributes": [c_void_p, c_void_p],
    "tsdl_stream_class_clock": [c_void_p, c_void_p],
    "tsdl_stream_class_id": [c_uint64, c_void_p],
    "tsdl_stream_class_name": [c_char_p, c_void_p],
    "tsdl_stream_class_namespace": [c_char_p, c_void_p],
    "tsdl_stream_class_scope": [c_void_p, c_void_p, c_int],
    "tsdl_stream_class_span": [Span, c_void_p],
    "tsdl_stream_class_uid": [c_char_p, c_void_p],
    "tsdl_stream_file": [c_char_p, c_void_p, c_size_t],
    "tsdl_stream_file_count": [c_size_t, c_void_p],
    "tsdl_stream_id": [c_bool, c_void_p, c_void_p],
    "tsdl_stream_name": [c_char_p, c_void_p],
    "tsdl_stream_size": [c_uint64, c_void_p],
    "tsdl_stream_trace": [c_void_p, c_void_p],
    "tsdl_summary_error_count": [c_uint64, c_void_p],
    "tsdl_summary_event_count": [c_uint64, c_void_p, c_void_p],
    "tsdl_summary_free": [None, c_void_p],
    "tsdl_summary_loss": [POINTER(Loss), c_void_p, c_size_t, c_void_p],
    "tsdl_summary_totals": [POINTER(Totals), c_void_p, c_void_p],
    "tsdl_summary_warning_count": [c_uint64, c_void_p],
    "tsdl_trace_metadata": [c_void_p, c_void_p],
    "tsdl_trace_name": [c_char_p, c_void_p],
    "tsdl_trace_path": [c_char_p, c_void_p],
    "tsdl_trace_stream": [c_void_p, c_void_p, c_size_t],
    "tsdl_trace_stream_count": [c_size_t, c_void_p],
    "tsdl_trace_writer_append_json": [c_bool, c_void_p, c_char_p, c_size_t, c_char_p, c_uint64,
                                      ErrorOut],
    "tsdl_trace_writer_close": [c_bool, c_void_p, ErrorOut],
    "tsdl_trace_writer_discard": [None, c_void_p],
    "tsdl_trace_writer_open": [c_void_p, c_char_p, c_void_p, c_void_p, ErrorOut],
    "tsdl_type_alignment": [c_uint64, c_void_p],
    "tsdl_type_attributes": [c_void_p, c_void_p],
    "tsdl_type_base": [c_uint, c_void_p],
    "tsdl_type_bits": [c_uint32, c_void_p],
    "tsdl_type_byte_order": [c_int, c_void_p],
    "tsdl_type_clock": [c_void_p, c_void_p],
    "tsdl_type_element": [c_void_p, c_void_p],
    "tsdl_type_encoding": [c_int, c_void_p],
    "tsdl_type_exponent_bits": [c_uint32, c_void_p],
    "tsdl_type_extent": [c_int, c_void_p],
    "tsdl_type_has_only_roles": [c_bool, c_void_p],
    "tsdl_type_has_signed_ranges": [c_bool, c_void_p],
    "tsdl_type_is_enumeration": [c_bool, c_void_p],
    "tsdl_type_kind": [c_int, c_void_p],
    "tsdl_type_length": [c_uint64, c_void_p],
    "tsdl_type_mantissa_bits": [c_uint32, c_void_p],
    "tsdl_type_mapping": [c_void_p, c_void_p, c_size_t],
    "tsdl_type_mapping_count": [c_size_t, c_void_p],
    "tsdl_type_media_type": [c_char_p, c_void_p],
    "tsdl_type_member": [c_void_p, c_void_p, c_size_t],
    "tsdl_type_member_count": [c_size_t, c_void_p],
    "tsdl_type_name": [c_char_p, c_void_p],
    "tsdl_type_ranges": [c_void_p, c_void_p, c_void_p],
    "tsdl_type_reference": [c_void_p, c_void_p],
    "tsdl_type_reverses_bits": [c_bool, c_void_p],
    "tsdl_type_roles": [c_uint, c_void_p],
    "tsdl_type_size": [c_bool, c_void_p, c_void_p],
    "tsdl_type_span": [Span, c_void_p],
}


def candidates() -> Iterator[str]:
    if os.environ.get("TSDL_LIBRARY"):
        yield os.environ["TSDL_LIBRARY"]
        return
    package = Path(__file__).resolve().parent
    yield str(package / NAME)
    if package.match("tools/python/src/tsdl"):
        yield str(package.parents[3] / ".libs" / NAME)
    yield NAME
    # The loader knows neither a private prefix nor, before ldconfig has run, /usr/local.
    command = shutil.which("tsdl")
    prefixes = [Path(command).resolve().parents[1]] if command else []
    for prefix in [*prefixes, Path(sys.prefix), Path("/usr/local")]:
        yield from (str(prefix / folder / NAME) for folder in ("lib", "lib64"))


def load(path: str) -> ctypes.CDLL:
    loaded = ctypes.CDLL(path)
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


@functools.cache
def library() -> ctypes.CDLL:
    failures = []
    for path in candidates():
        try:
            return load(path)
        except (OSError, AttributeError) as failure:
            failures.append(f"\n  {failure}")
    raise LibraryError("cannot load libtsdl. Run `make install` in its source folder, or set "
                       f"TSDL_LIBRARY to the path of {NAME}. Tried:{''.join(failures)}")
