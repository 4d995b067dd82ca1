"""Answers blocks of JSON rows by the function in function.py whose name is the argument."""

import importlib
import json
import os
import sys

answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # what the function prints is no answer
function = getattr(importlib.import_module("function"), sys.argv[1])
while header := sys.stdin.buffer.readline():
    for _ in range(int(header)):
        row = json.loads(sys.stdin.buffer.readline())
        answers.write(json.dumps({"result": function(*row.values())}) + "\n")
    answers.flush()
