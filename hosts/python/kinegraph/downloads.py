"""Whether anything may be downloaded, and the consent without which no large model is."""

from ._library import BOOL, TEXT, bind

_accept = bind("kg_accept_downloads", BOOL)
_forbid = bind("kg_forbid_downloads", TEXT)


def accept_downloads(accept: bool = True) -> None:
    """Gives consent for this process, or withdraws it. Show `Job.consent_request` first, then evaluate again."""
    _accept(accept)


def forbid_downloads(reason: str | None) -> None:
    """Keeps this process from starting any download, even the text encoder's, or with None lets it again.

    A node that needs one fails with a message that ends in `reason`, which should say what to switch on.
    """
    _forbid(reason)
