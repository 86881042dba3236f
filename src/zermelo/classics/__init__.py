"""Three classic games in closed form, with worked steps."""

from zermelo.classics.bargaining import bargain
from zermelo.classics.pirate_gold import pirates
from zermelo.classics.stone_merging import stones

__all__ = ["bargain", "pirates", "stones"]
