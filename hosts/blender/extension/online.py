"""Blender's Allow Online Access, and the animator's consent to a large model, as the engine's download rules."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

import bpy

from .engine import Refused, kg

SWITCH_ON = "Turn on Allow Online Access in Preferences > System, and try again"
_RESTART = "Start Blender without --offline-mode, and try again"


@dataclass(frozen=True)
class Request:
    """The node that waits for a download, and the sizes and licences to show."""

    node: str
    text: str


def request_of(job: kg.Job) -> Request | None:
    text = job.consent_request
    return next((Request(name, text) for name, each in job.reports.items() if text and text in each.why), None)


def _remedy() -> str | None:
    return None if bpy.app.online_access else _RESTART if bpy.app.online_access_override else SWITCH_ON


def tell_engine() -> None:
    """Access is off until someone allows it, which nobody does without a window. There only --offline-mode counts."""
    is_default = bpy.app.background and not bpy.app.online_access_override
    kg.forbid_downloads(None if is_default else _remedy())


@contextlib.contextmanager
def consenting() -> Iterator[None]:
    if remedy := _remedy():
        raise Refused(f"Blender is offline. {remedy}")
    kg.accept_downloads()
    try:
        yield
    finally:
        kg.accept_downloads(False)
