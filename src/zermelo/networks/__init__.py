"""Small networks over the fields of any game's states, for the learner and for the search."""
