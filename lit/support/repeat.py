"""Usage: repeat.py COUNT. Copies the lines between `; BEGIN` and `; END` so often, with `_N` numbered from 1."""

import re
import sys


def copies(match: re.Match[str]) -> str:
    return "".join(match[1].replace("_N", str(number + 1)) for number in range(int(sys.argv[1])))


sys.stdout.write(re.sub(r"; BEGIN\n(.*?); END\n", copies, sys.stdin.read(), flags=re.DOTALL))
