"""The tick, the log, menus, dialogs, and the types that Python generates for forms."""

from . import rigs
from .state import Crash, state
from .strict import CLASSES, convert, model, model_function, unreal
from .values import Array, single


def tick(modal=False):
    """Slate goes on ticking behind a modal dialog, while the world does not."""
    if not modal:
        state.baked_this_tick = False
        rigs.evaluate()
    for callback in list(state.ticks.values()):
        callback(0.1)


@model_function
def register_slate_post_tick_callback(callable):
    handle = object()
    state.ticks[handle] = callable
    return handle


@model_function
def unregister_slate_post_tick_callback(handle):
    del state.ticks[handle]


@model_function
def register_python_shutdown_callback(callable):
    state.shutdowns.append(callable)


@model_function
def log(arg):
    state.log.append(arg)


@model_function
def log_warning(arg):
    state.warnings.append(arg)


@model_function
def log_error(arg):
    state.errors.append(arg)


@model
class SystemLibrary:
    def get_engine_version(cls):
        return "5.4.0" if state.old_version else "5.6.0"

    def print_string(cls, world_context_object, string, print_to_screen, print_to_log, text_color, duration, key):
        state.status.append(string)


@model
class ScopedSlowTask:
    def __init__(self, work, desc):
        self._left = work

    def __enter__(self):
        return self

    def __exit__(self, *_):
        return False

    def make_dialog(self, can_cancel, allow_in_pie):
        self._can_cancel = can_cancel

    def enter_progress_frame(self, work, desc):
        self._left -= work
        if work < 0 or self._left < -1e-6:
            raise Crash("work overflow in a slow task")
        state.progress.append(desc)
        tick(modal=True)

    def should_cancel(self):
        return self._can_cancel and state.presses_cancel


@model
class ScopedEditorTransaction:
    def __init__(self, desc):
        state.transactions.append(desc)

    def __enter__(self):
        state.open_transactions += 1

    def __exit__(self, *_):
        state.open_transactions -= 1


@model
class ToolMenus:
    def get(cls):
        return cls()

    def extend_menu(self, name):
        menu = unreal.ToolMenu()
        menu._entries = state.menus.setdefault(str(name), {})
        return menu

    def refresh_all_widgets(self):
        pass


@model
class ToolMenu:
    def add_sub_menu(self, owner, section_name, name, label, tool_tip):
        return self

    def add_section(self, section_name, label, insert_name, insert_type, alignment):
        pass

    def add_menu_entry(self, section_name, args):
        self._entries[args._label] = args._command


@model
class ToolMenuEntry:
    def set_label(self, label):
        self._label = str(label)

    def set_tool_tip(self, tool_tip):
        pass

    def set_string_command(self, type, custom_type, string):
        self._command = string


@model
class EditorDialog:
    def show_message(cls, title, message, message_type, default_value, message_category):
        state.dialogs.append(str(message))
        tick(modal=True)
        asks = message_type is unreal.AppMsgType.YES_NO and state.replies
        return getattr(unreal.AppReturnType, state.replies.pop(0)) if asks else default_value

    def show_object_details_view(cls, title, out_object, options):
        if not state.forms:
            raise Crash(f"the test did not expect the form `{title}`")
        tick(modal=True)
        return state.forms.pop(0)(out_object) is not False


def store(value, kind):
    if isinstance(kind, Array):
        return Array(kind.type, [store(item, kind.type) for item in value])
    if kind.__name__ not in CLASSES and kind not in (bool, int, float, str) and not isinstance(value, kind):
        raise TypeError(f"cannot convert {value!r} to {kind.__name__}")
    value = convert(value, kind.__name__)
    return single(value) if kind is float else value


def zero(kind):
    if isinstance(kind, Array):
        return Array(kind.type)
    if issubclass(kind, unreal.EnumBase):
        return kind._options[0]
    return None if issubclass(kind, unreal.Object) else kind()


class Property(property):
    def __init__(self, kind, meta):
        super().__init__(
            lambda form: vars(form).setdefault(f"_{id(self)}", zero(kind)),
            lambda form, value: vars(form).__setitem__(f"_{id(self)}", store(value, kind)),
        )
        self.kind, self.meta = kind, convert(list(meta.values()), "Array[str]") and meta


def displayed(kind):
    """Names and properties from the top of a details panel down: by `DisplayPriority`, and otherwise last first."""
    members = [(name, it) for name, it in reversed(vars(kind).items()) if isinstance(it, Property)]
    return sorted(members, key=lambda member: int(member[1].meta.get("DisplayPriority", 2**31 - 1)))


@model_function
def uproperty(type, meta):
    return Property(type, meta)


@model_function
def uvalue(val, meta):
    return val, meta


generated = set()


def claim(kind, base):
    if kind.__name__ in generated or not issubclass(kind, base):
        raise Crash(f"{kind.__name__} was generated twice, or has the wrong base")
    generated.add(kind.__name__)


@model_function
def generate_class(class_type):
    claim(class_type, unreal.Object)


@model_function
def generate_struct(struct_type):
    claim(struct_type, unreal.StructBase)


@model_function
def generate_enum(enum_type):
    claim(enum_type, unreal.EnumBase)
    enum_type._options = []
    for name, (_, meta) in [(name, value) for name, value in vars(enum_type).items() if isinstance(value, tuple)]:
        option = enum_type()
        option._label = meta["DisplayName"]
        setattr(enum_type, name, option)
        enum_type._options.append(option)
