"""What the pretend editor holds. Tests read and arrange it directly."""

from fractions import Fraction


class Crash(BaseException):
    """The real editor would crash, or lose work. No `except Exception` can hide it."""


class State:
    def reset(self, project):
        self.project = project
        self.old_version = False
        self.default_rate, self.settings_saved = Fraction(30), False
        self.assets, self.deleted, self.unwritable = {}, set(), set()
        self.actors = []
        self.selected_assets, self.selected_actors, self.selected_bindings = [], [], []
        self.opened, self.focused, self.sequencer_locked, self.playhead = None, None, False, 0
        self.baked_this_tick, self.playing = False, False
        self.evaluations_to_bind = 1
        self.menus, self.ticks, self.shutdowns = {}, {}, []
        self.transactions, self.open_transactions = [], 0
        # What the user does: a function for each form, and a reply for each question.
        self.forms, self.replies, self.presses_cancel = [], [], False
        # What the user sees.
        self.log, self.warnings, self.errors, self.dialogs, self.status, self.progress = [], [], [], [], [], []


state = State()
state.reset(None)
