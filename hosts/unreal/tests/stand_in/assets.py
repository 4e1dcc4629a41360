"""Objects, and the assets of the Content Browser."""

import re

from .state import Crash, state
from .strict import convert, lookup, model, unreal


def cast(cls, object):
    if not isinstance(object, cls):
        raise TypeError(f"cannot cast {object!r} to {cls.__name__}")
    return object


unreal.StructBase.cast = classmethod(cast)


@model
class _ObjectBase:
    def __init__(self, outer=None):
        self._outer = outer
        self._path, self._tags, self._saved = f"/Engine/Transient.{type(self).__name__}", {}, False
        self._setup()

    def _setup(self):
        pass

    cast = cast

    def static_class(cls):
        return cls

    def get_name(self):
        return re.split(r"[.:]", self._path)[-1]

    def get_path_name(self):
        return self._path

    def modify(self, always_mark_dirty):
        return True

    def get_editor_property(self, name):
        if not lookup(self._stub, "properties", name):
            raise Exception(f"Failed to find property '{name}' on {type(self).__name__}")
        return getattr(self, "_" + name)

    def set_editor_property(self, name, value, notify_mode):
        hint, writable = lookup(self._stub, "properties", name) or (None, False)
        if not writable:
            raise Exception(f"Property '{name}' of {type(self).__name__} is missing or read-only")
        setattr(self, "_" + name, convert(value, hint))


def register(asset, package):
    asset._path = f"{package}.{package.rpartition('/')[2]}"
    state.assets[package.lower()] = asset
    return asset


def check_path(path):
    if not re.fullmatch(r"(/[^/\\:*?\"<>|' ,.&!~@#\s]+){2,}", path) or len(path) > 200:
        raise Crash(f"bad package path {path!r}")


@model
class AssetToolsHelpers:
    def get_asset_tools(cls):
        return unreal.AssetTools()


@model
class AssetTools:
    def create_unique_asset_name(self, base_package_name, suffix):
        check_path(base_package_name)
        package = base_package_name + suffix
        stem, digits = re.fullmatch(r"(.*?)(\d*)", package).groups()
        number = int(digits or 0)
        while package.lower() in state.assets or package.lower() in state.deleted:
            number += 1
            package = f"{stem}{number:0{len(digits)}}"
        return package, package.rpartition("/")[2]

    def create_asset(self, asset_name, package_path, asset_class, factory, calling_context):
        package = f"{package_path}/{asset_name}"
        check_path(package)
        if package.lower() in state.assets:
            raise Crash(f"{package} would be replaced")
        if package.lower() in state.deleted or not package.startswith("/Game/"):
            return None
        asset = factory._make()
        assert isinstance(asset, asset_class)
        return register(asset, package)


@model
class EditorAssetLibrary:
    def does_asset_exist(cls, asset_path):
        return asset_path.lower() in state.assets and not state.playing

    def load_asset(cls, asset_path):
        if asset_path.lower() not in state.assets:
            state.errors.append(f"LoadAsset failed: {asset_path}")
        return state.assets.get(asset_path.lower())

    def get_metadata_tag(cls, object, tag):
        return object._tags.get(tag, "")

    def set_metadata_tag(cls, object, tag, value):
        object._tags[tag] = value

    def save_loaded_asset(cls, asset_to_save, only_if_is_dirty):
        if getattr(asset_to_save, "_brackets", 0):
            raise Crash("saved with a bracket open")
        asset_to_save._saved = asset_to_save._path.partition(".")[0] not in state.unwritable
        return asset_to_save._saved


@model
class EditorUtilityLibrary:
    def get_selected_assets(cls):
        return state.selected_assets


@model
class Paths:
    def project_dir(cls):
        return "../../../Project/"

    def project_saved_dir(cls):
        return "../../../Project/Saved/"

    def convert_relative_path_to_full(cls, path, base_path):
        """The editor's paths are relative to its own program."""
        return path.replace("../../../Project", str(state.project), 1)
