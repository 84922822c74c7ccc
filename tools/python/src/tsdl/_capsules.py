"""Arrow's C structures, and the capsules in which its Python protocol passes them."""
from __future__ import annotations

import ctypes
import sys
import threading
from ctypes import c_char_p, c_int64, c_void_p

Release = ctypes.CFUNCTYPE(None, c_void_p)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi))


class Exported(ctypes.Structure):
    capsule_name = b""

    def discard(self) -> None:
        """Does nothing if a consumer has taken the content."""
        if self.release:
            self.release(ctypes.addressof(self))


class Schema(Exported):
    capsule_name = b"arrow_schema"
    _fields_ = [("texts", c_void_p * 3), ("numbers", c_int64 * 2), ("parts", c_void_p * 2),
                ("release", Release), ("private_data", c_void_p)]


class Array(Exported):
    capsule_name = b"arrow_array"
    _fields_ = [("numbers", c_int64 * 5), ("parts", c_void_p * 3), ("release", Release),
                ("private_data", c_void_p)]


class Stream(Exported):
    capsule_name = b"arrow_array_stream"
    _fields_ = [("getters", c_void_p * 3), ("release", Release), ("private_data", c_void_p)]


class Loan:
    """A structure that is out in a capsule.

    A destructor written in Python would destroy the exception during which a consumer drops the
    capsule. So capsules have none, and `collect` finds those that nobody else refers to.
    """

    def __init__(self, structure: Exported) -> None:
        self.structure = structure
        self.capsule = new_capsule(ctypes.addressof(structure), structure.capsule_name, None)

    def references(self) -> int:
        return sys.getrefcount(self.capsule)


UNSHARED = Loan(Schema()).references()
loans: set[Loan] = set()
lock = threading.RLock()


def collect() -> None:
    with lock:
        for loan in list(loans):
            if loan.references() == UNSHARED:
                loans.discard(loan)
                loan.structure.discard()


def lend(structure: Exported) -> object:
    collect()
    loan = Loan(structure)
    capsule: object = loan.capsule
    with lock:
        loans.add(loan)
    return capsule


class Batch:
    """A record batch, for one consumer to take."""

    def __init__(self, schema: Schema, array: Array) -> None:
        self.capsules = lend(schema), lend(array)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.capsules
