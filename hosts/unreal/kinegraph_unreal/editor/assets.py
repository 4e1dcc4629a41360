"""Finding, tagging, creating and saving assets."""

import unreal

from ..records import Refused
from .common import AnyObject, Object

_Assets = unreal.EditorAssetLibrary


def selected_assets(kind: type[AnyObject]) -> list[AnyObject]:
    return [asset for asset in unreal.EditorUtilityLibrary.get_selected_assets() if isinstance(asset, kind)]


def name_of(thing: Object) -> str:
    return thing.get_name()


def path_of(asset: Object) -> str:
    """Such as `/Game/Characters/SKM_Manny`."""
    return asset.get_path_name().partition(".")[0]


def load(path: str, kind: type[AnyObject]) -> AnyObject | None:
    asset = _Assets.load_asset(path) if path and _Assets.does_asset_exist(path) else None
    return asset if isinstance(asset, kind) else None


def tag(asset: Object, name: str) -> str:
    return _Assets.get_metadata_tag(asset, name)


def set_tag(asset: Object, name: str, value: str) -> None:
    _Assets.set_metadata_tag(asset, name, value)


def save(asset: Object) -> bool:
    return _Assets.save_loaded_asset(asset, only_if_is_dirty=False)


def create_asset(path: str, kind: type[AnyObject], factory: unreal.Factory) -> AnyObject:
    """Makes an asset at `path`, or at the next free name. It never replaces one."""
    tools = unreal.AssetToolsHelpers.get_asset_tools()
    package, name = tools.create_unique_asset_name(path, "")
    asset = tools.create_asset(name, package.rpartition("/")[0], kind, factory)
    if not isinstance(asset, kind):
        raise Refused(f"Unreal could not create {package}. Choose a folder in the project's content.")
    return asset
