"""The version number that each stored file carries."""

from passerby.core.errors import InputError


def check_version(found: object, newest: int) -> None:
    """Refuse a stored format version that this release cannot read."""
    if found not in range(1, newest + 1):
        raise InputError(f"format version {found!r} is unknown; this Passerby reads up to {newest}")
