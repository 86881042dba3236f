"""Arguments in, one library call, one report out."""

FAULTY, BAD_INPUT, STOPPED = 1, 2, 130  # exit statuses
