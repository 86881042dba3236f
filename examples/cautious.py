def hold_at_five(game, view, moves):
    """A player for Pig."""
    return "hold" if view.pot >= 5 else "roll"
