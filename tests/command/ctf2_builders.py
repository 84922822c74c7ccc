"""Short spellings of CTF 2 metadata. An underscore in a keyword stands for a dash."""
import json


def of(kind, **properties):
    return {"type": kind, **{key.replace("_", "-"): value for key, value in properties.items()}}


def fixed(kind, length, order="little", **properties):
    return of(f"fixed-length-{kind}", length=length, byte_order=f"{order}-endian", **properties)


def uint(length=8, *roles, **properties):
    return fixed("unsigned-integer", length, **properties, **({"roles": roles} if roles else {}))


def members(fields):
    return [{"name": name, "field-class": value} for name, value in fields.items()]


def structure(**fields):
    return of("structure", member_classes=members(fields))


def at(*path, origin=None):
    return {"path": path, **({"origin": origin} if origin else {})}


def sequence(location, element=None):
    return of("dynamic-length-array", length_field_location=location,
              element_field_class=element or uint())


def variant(location, **options):
    """The options are chosen by 0, 1 and so on."""
    return of("variant", selector_field_location=location, options=[
        {**option, "selector-field-ranges": [[value, value]]}
        for value, option in enumerate(members(options))])


def alias(name, field_class):
    return of("field-class-alias", name=name, field_class=field_class)


def text(*fragments):
    return "".join(f"\x1e{json.dumps(fragment)}\n"
                   for fragment in (of("preamble", version=2), *fragments))


def event(*before, **fields):
    return text(*before, of("data-stream-class"),
                of("event-record-class", name="e", payload_field_class=structure(**fields)))
