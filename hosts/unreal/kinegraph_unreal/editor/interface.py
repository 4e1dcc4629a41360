"""The project's folders, messages, menus and the tick."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import unreal

from .common import OWNER, editor_world


def version() -> str:
    return unreal.SystemLibrary.get_engine_version()


def project_folder() -> Path:
    return Path(unreal.Paths.convert_relative_path_to_full(unreal.Paths.project_dir()))


def saved_folder() -> Path:
    return Path(unreal.Paths.convert_relative_path_to_full(unreal.Paths.project_saved_dir()))


def is_playing() -> bool:
    subsystem = unreal.get_editor_subsystem(unreal.LevelEditorSubsystem)
    return subsystem is not None and subsystem.is_in_play_in_editor()


def log(text: str) -> None:
    unreal.log(f"{OWNER}: {text}")


def log_warning(text: str) -> None:
    unreal.log_warning(f"{OWNER}: {text}")


def log_error(text: str) -> None:
    unreal.log_error(f"{OWNER}: {text}")


def show_status(text: str, seconds: float) -> None:
    """Replaces our line in the viewport."""
    unreal.SystemLibrary.print_string(
        editor_world(), f"{OWNER}: {text}", print_to_log=False, duration=seconds, key=OWNER
    )


def show_message(text: str) -> None:
    unreal.EditorDialog.show_message(OWNER, text, unreal.AppMsgType.OK)


def confirm(question: str) -> bool:
    """An unattended editor answers no."""
    answer = unreal.EditorDialog.show_message(OWNER, question, unreal.AppMsgType.YES_NO, unreal.AppReturnType.NO)
    return answer == unreal.AppReturnType.YES


@contextmanager
def progress_dialog(title: str) -> Iterator[Callable[[float, str], bool]]:
    """Gives a function that advances the bar by a share of 1, and returns whether Cancel was pressed."""
    with unreal.ScopedSlowTask(1.0, title) as task:
        task.make_dialog(True)

        def advance(share: float, label: str) -> bool:
            task.enter_progress_frame(share, label)
            return task.should_cancel()

        yield advance


@contextmanager
def undo_step(title: str) -> Iterator[None]:
    with unreal.ScopedEditorTransaction(title):
        yield


def add_menu(parent: str, entries: Sequence[tuple[str, str, str, str]]) -> None:
    """Each entry is a section, a label, a tooltip and a line of Python."""
    menus = unreal.ToolMenus.get()
    menu = menus.extend_menu(parent).add_sub_menu(OWNER, OWNER, OWNER, OWNER)
    for section in dict.fromkeys(entry[0] for entry in entries):
        menu.add_section(section, section)
    for section, label, tooltip, command in entries:
        entry = unreal.ToolMenuEntry(name=label, type=unreal.MultiBlockType.MENU_ENTRY)
        entry.set_label(label)
        entry.set_tool_tip(tooltip)
        entry.set_string_command(unreal.ToolMenuStringCommandType.PYTHON, "", command)
        menu.add_menu_entry(section, entry)
    menus.refresh_all_widgets()


def on_tick(callback: Callable[[float], None]) -> Callable[[], None]:
    """Returns the function that stops the calls."""
    handle = unreal.register_slate_post_tick_callback(callback)
    return lambda: unreal.unregister_slate_post_tick_callback(handle)


def on_shutdown(callback: Callable[[], None]) -> None:
    unreal.register_python_shutdown_callback(callback)
