"""Forms. A class is generated for each, and shown in a details panel."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import unreal

from ..records import Field, Values
from .common import OWNER, to_vector

_PLAIN_KINDS: dict[str, type] = {
    "bool": bool,
    "int": int,
    "float": float,
    "text": str,
    "file": unreal.FilePath,
    "folder": unreal.DirectoryPath,
    "vector": unreal.Vector,
    "actor": unreal.Actor,
    "mesh": unreal.SkeletalMesh,
    "rig": unreal.ControlRigBlueprint,
}
_generated: dict[str, type] = {}


def _generate(base: type, identity: object, members: dict[str, object], register: Callable[[type], None]) -> type:
    # Unreal knows a generated type by its name, so each shape gets its own, once.
    name = OWNER + hashlib.sha256(repr((base.__name__, identity)).encode()).hexdigest()[:12]
    if name not in _generated:
        generated = type(name, (base,), members)
        register(generated)
        _generated[name] = generated
    return _generated[name]


def _property_type(field: Field) -> type:
    if field.kind == "choice":
        options = {f"OPTION{i}": unreal.uvalue(i, {"DisplayName": text}) for i, text in enumerate(field.choices)}
        return _generate(unreal.EnumBase, field.choices, options, unreal.generate_enum)
    if field.kind == "group":

        def set_defaults(self: unreal.StructBase) -> None:
            _fill(self, field.fields, {})

        members = _properties(field.fields, field.label) | {"_post_init": set_defaults}
        return _generate(unreal.StructBase, field.fields, members, unreal.generate_struct)
    return _PLAIN_KINDS[field.kind]


def _properties(fields: Sequence[Field], category: str) -> dict[str, object]:
    members: dict[str, object] = {}
    for index, field in enumerate(fields):
        meta = {"DisplayName": field.label, "ToolTip": field.help, "Category": category}
        # Otherwise a generated type lists its properties last first.
        meta["DisplayPriority"] = str(index + 1)
        meta |= {k: str(v) for k, v in (("ClampMin", field.least), ("ClampMax", field.most)) if v is not None}
        kind = _property_type(field)
        members[f"field{index}"] = unreal.uproperty(unreal.Array(kind) if field.many else kind, meta)
    return members


def _to_property(field: Field, value: Any) -> object:
    match field.kind:
        case "choice":
            return getattr(_property_type(field), f"OPTION{field.choices.index(value)}")
        case "group":
            return _fill(_property_type(field)(), field.fields, value)
        case "file" | "folder":
            return _PLAIN_KINDS[field.kind](value)
        case "vector":
            return unreal.Vector(*value)
    return value


def _from_property(field: Field, value: Any) -> object:
    match field.kind:
        case "choice":
            return next(choice for choice in field.choices if _to_property(field, choice) == value)
        case "group":
            return _read(value, field.fields)
        case "file":
            path = unreal.FilePath.cast(value).file_path
            return path and unreal.Paths.convert_relative_path_to_full(path)
        case "folder":
            path = unreal.DirectoryPath.cast(value).path
            return path and unreal.Paths.convert_relative_path_to_full(path)
        case "vector":
            return tuple(float(f"{part:.7g}") for part in to_vector(value))
        case "float":
            # A property has single precision, and 0.35 must not come back as another number.
            return float(f"{value:.7g}")
    return value


def _fill(form: object, fields: Sequence[Field], values: Values) -> object:
    for index, field in enumerate(fields):
        value = values.get(field.key, field.default)
        if value is not None:
            held = [_to_property(field, item) for item in value] if field.many else _to_property(field, value)
            setattr(form, f"field{index}", held)
    return form


def _read(form: object, fields: Sequence[Field]) -> Values:
    held = [getattr(form, f"field{index}") for index in range(len(fields))]
    return {
        field.key: [_from_property(field, item) for item in value] if field.many else _from_property(field, value)
        for field, value in zip(fields, held, strict=True)
    }


def ask(title: str, fields: Sequence[Field], values: Values, *, show: bool = True) -> Values | None:
    """Returns None if the form is cancelled. The self-test passes values through one without showing it."""
    form = _generate(unreal.Object, fields, _properties(fields, OWNER), unreal.generate_class)()
    _fill(form, fields, values)
    options = unreal.EditorDialogLibraryObjectDetailsViewOptions()
    # Older versions have fewer of these.
    with suppress(AttributeError):
        options.min_width, options.min_height, options.value_column_width_ratio = 640, 560, 0.6
        options.allow_resizing = True
    if show and not unreal.EditorDialog.show_object_details_view(title, form, options):
        return None
    return _read(form, fields)
