"""Three classic games in closed form, with worked steps."""

from zermelo.classics.merging import stones
from zermelo.classics.offers import bargain
from zermelo.classics.voting import pirates

__all__ = ["bargain", "pirates", "stones"]
