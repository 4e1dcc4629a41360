"""Builds `unreal` from the stubs' description, and holds every call and assignment to it."""

import ast
import copy
import functools
import inspect
import json
import os
import re
import threading
import types
from pathlib import Path

from .state import Crash, state
from .values import Array, Name, Text

API = json.loads((Path(os.environ["KINEGRAPH_UNREAL_STUBS"]) / "api.json").read_text("utf-8"))
CLASSES = API["classes"]
# What an old version may lack. There, the calls that these replaced are not yet deprecated.
NEWER = {
    "add_marked_frame_to_sequence",
    "get_global_position",
    "get_local_position",
    "get_marked_frames_from_sequence",
    "get_retarget_source_asset",
    "load_anim_sequence_into_control_rig_section_with_range",
    "set_global_position",
    "set_retarget_source_asset",
}

unreal = types.ModuleType("unreal")
unreal.Name, unreal.Text, unreal.Array = Name, Text, Array


def lineage(name):
    while name in CLASSES:
        yield CLASSES[name]
        name = CLASSES[name]["base"]


@functools.cache
def lookup(name, table, member):
    return next((each[table][member] for each in lineage(name) if member in each[table]), None)


@functools.cache
def parameters(line):
    """Each parameter's name, annotation and default, as source."""
    arguments = ast.parse(line + ": ...").body[0].args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    return [
        (argument.arg, argument.annotation and ast.unparse(argument.annotation), default and ast.unparse(default))
        for argument, default in zip(arguments.args, defaults, strict=True)
    ]


def convert(value, hint):
    """Converts as the editor does, and refuses what it refuses. Structs are values, so they are copied."""
    if hint in ("Name", "Text") and isinstance(value, str | Name | Text):
        return getattr(unreal, hint)(str(value))
    if hint == "float" and type(value) in (int, float):
        return float(value)
    if hint in ("int", "bool", "str") and type(value).__name__ == hint:
        if hint == "int" and not -(2**31) <= value < 2**31:
            raise OverflowError(f"{value} is no int32")
        return value
    if hint == "Class" and isinstance(value, type):
        return value
    if hint.startswith("Array[") and isinstance(value, list | tuple | Array):
        # Once for each distinct object, since a track repeats the same few.
        converted = {
            key: convert(item, hint[6:-1]) for key, item in dict(zip(map(id, value), value, strict=True)).items()
        }
        return Array(hint[6:-1], map(converted.get, map(id, value)))
    if hint in CLASSES and hint not in ("Name", "Text"):
        kind = getattr(unreal, hint)
        if isinstance(value, kind):
            return copy.copy(value) if isinstance(value, unreal.StructBase) else value
        if value is None and issubclass(kind, unreal.Object):
            return None
    elif hint not in ("Name", "Text", "float", "int", "bool", "str") and not hint.startswith("Array["):
        return value
    raise TypeError(f"cannot convert {value!r} to {hint}")


@functools.cache
def default_of(source, hint):
    value = eval(source, {}, {name: getattr(unreal, name) for name in re.findall(r"(\w+)\.[A-Z]", source)})
    if isinstance(value, list):
        # A struct's default lists its fields. Only simple ones matter here.
        simple = hint in CLASSES and all(type(item) in (int, float) for item in value)
        return getattr(unreal, hint)(*value) if simple and hint != "MovieSceneTimeWarpVariant" else None
    return convert(value, hint)


def bind(declared, arguments, keywords):
    unknown = keywords.keys() - {name for name, _, _ in declared[len(arguments) :]}
    if unknown or len(arguments) > len(declared):
        raise TypeError(f"wrong arguments {unknown or arguments} for {declared}")
    given = dict(zip((name for name, _, _ in declared), arguments, strict=False)) | keywords
    missing = [name for name, _, default in declared if name not in given and default is None]
    if missing:
        raise TypeError(f"missing arguments {missing}")
    return {
        name: convert(given[name], hint or "Any") if name in given else default_of(default, hint or "Any")
        for name, hint, default in declared
    }


def checked(function, line, deprecated=False):
    """`function` must have the stub's parameters. It gets converted arguments, and the stub's defaults."""
    declared = parameters(line)
    if list(inspect.signature(function).parameters) != [name for name, _, _ in declared]:
        raise TypeError(f"{function.__qualname__} does not match the stubs: {line}")
    result = line.rpartition("-> ")[2]

    @functools.wraps(function)
    def call(*arguments, **keywords):
        if threading.current_thread() is not threading.main_thread():
            raise Crash(f"{function.__name__} was called off the game thread")
        if deprecated and not state.old_version:
            raise Crash(f"{function.__name__} is deprecated")
        return convert(function(**bind(declared, arguments, keywords)), result)

    return call


class Newer:
    def __init__(self, member):
        self.member = member

    def __get__(self, instance, owner):
        if state.old_version:
            raise AttributeError("not in 5.4")
        return self.member.__get__(instance, owner)


def model(behaviour):
    """Gives the generated class of the same name these methods. Names that start with `_` are the stand-in's own."""
    name = behaviour.__name__
    for member, function in vars(behaviour).items():
        if not inspect.isfunction(function):
            continue
        if not member.startswith("_"):
            if not (found := lookup(name, "methods", member)):
                raise TypeError(f"the stubs have no {name}.{member}")
            function = checked(function, found[0], found[2])
            function = classmethod(function) if found[1] == "classmethod" else function
        setattr(getattr(unreal, name), member, Newer(function) if member in NEWER else function)
    return getattr(unreal, name)


def model_function(function):
    setattr(unreal, function.__name__, checked(function, API["functions"][function.__name__]))


class Wrapper:
    """Only the stubs' attributes exist. Their values are kept under the same name with a leading underscore."""

    def __getattr__(self, name):
        if name.startswith("_") or not (found := lookup(self._stub, "attributes", name)):
            raise AttributeError(f"{type(self).__name__} has no `{name}`, or the stand-in does not model it")
        value = getattr(self, "_" + name, None)
        return None if value is None else convert(value, found[0])

    def __setattr__(self, name, value):
        if not name.startswith("_") and not isinstance(getattr(type(self), name, None), property):
            hint, writable = lookup(self._stub, "attributes", name) or (None, False)
            if not writable:
                raise AttributeError(f"{type(self).__name__}.{name} cannot be set")
            name, value = "_" + name, convert(value, hint)
        object.__setattr__(self, name, value)


@functools.cache
def fields_of(name):
    return parameters(lookup(name, "methods", "__init__")[0])[1:]


def init_struct(self, *arguments, **keywords):
    declared = fields_of(self._stub)
    if not keywords and [type(value).__name__ for value in arguments] == ["float"] * len(declared) == [
        it[1] for it in declared
    ]:
        # Vectors and quaternions are made by the thousand.
        vars(self).update(zip(["_" + it[0] for it in declared], arguments, strict=True))
    else:
        vars(self).update({"_" + name: value for name, value in bind(declared, arguments, keywords).items()})
    self._post_init()


def copy_struct(self):
    duplicate = object.__new__(type(self))
    vars(duplicate).update(vars(self))
    return duplicate


def generate(name):
    if name not in CLASSES:
        raise AttributeError(f"the stubs have no unreal.{name}")
    base = CLASSES[name]["base"]
    kind = type(name, (getattr(unreal, base) if base in CLASSES else Wrapper,), {"_stub": name})
    setattr(unreal, name, kind)
    for constant in CLASSES[name]["constants"]:
        if issubclass(kind, unreal.EnumBase):
            setattr(kind, constant, kind())
    return kind


unreal.__getattr__ = generate
unreal.StructBase.__init__, unreal.StructBase.__copy__ = init_struct, copy_struct
unreal.StructBase._post_init = lambda self: None
