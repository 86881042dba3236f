"""Arguments in, one library call, one report out."""
