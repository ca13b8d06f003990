"""Writes `extension/records.d.ts` from the daemon's own types.

python -m tests.declarations
"""

import json

from msgspec import inspect

from cutline import folders
from cutline.library.entries import Found
from cutline.records import Line
from cutline.server.messages import KeepRequest

PATH = folders.shipped("extension") / "records.d.ts"
PLAIN = {inspect.NoneType: "null", inspect.BoolType: "boolean"}
PLAIN |= {inspect.IntType: "number", inspect.FloatType: "number"}
PLAIN |= {inspect.StrType: "string", inspect.BytesType: "string"}


def spelled(kind, structs):
    """Adds the structs that it names to `structs`."""
    match kind:
        case inspect.StructType(cls, fields):
            if cls.__name__ not in structs:
                lines = [f"  {f.encode_name}: {spelled(f.type, structs)};\n" for f in fields]
                structs[cls.__name__] = f"interface {cls.__name__} {{\n{''.join(lines)}}}\n"
            return cls.__name__
        case inspect.UnionType(types):
            return " | ".join(spelled(one, structs) for one in types)
        case inspect.LiteralType(values):
            return " | ".join(map(json.dumps, values))
        case inspect.ListType(item_type=item):
            inner = spelled(item, structs)
            return f"({inner})[]" if " | " in inner else f"{inner}[]"
        case inspect.TupleType(item_types=items):
            return f"[{', '.join(spelled(item, structs) for item in items)}]"
        case inspect.DictType(value_type=value):
            return f"Record<string, {spelled(value, structs)}>"
    return PLAIN[type(kind)]


def declarations():
    structs = {}
    names = [spelled(kind, structs) for kind in inspect.multi_type_info(Line.__args__)]
    for other in (Found, KeepRequest):
        spelled(inspect.type_info(other), structs)
    head = "// What the daemon sends and takes. Written by `python -m tests.declarations`.\n"
    return "\n".join([head, *structs.values(), f"type Line = {' | '.join(names)};\n"])


if __name__ == "__main__":
    PATH.write_text(declarations(), "utf-8")
