"""The offsets within a thread's one block of memory. A page of it costs nothing until it is touched."""

WALKS = 0  # the count of walks through lists and objects, such as deep copies
EPOCH = 8  # the count of times that the memo has been emptied
MEMO_TOP = 16
ANSWERS, ANSWER_BYTES = 64, 1 << 18  # what Python was asked, and what it said
MEMO_TABLE, MEMO_BITS = 1 << 19, 16
START = 2 << 20  # from here, the lists and tuples that the rules build in one position
END = START + (32 << 20)  # from here, the results of cached functions
SIZE = END + (32 << 20)
