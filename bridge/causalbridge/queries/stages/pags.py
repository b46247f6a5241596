"""What a PAG says of one arrow."""

from causalbridge.native.classes.pags import is_visible

__all__ = ["is_visible"]
