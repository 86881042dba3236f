"""Games with hidden information, solved over their information sets."""
