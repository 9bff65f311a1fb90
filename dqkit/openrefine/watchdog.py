"""A script that removes a server and its folder if the process that started it is killed.

That process holds this one's input open, and kills this one when it cleans up for itself.
"""

import shutil
import sys
from contextlib import suppress

import psutil

if __name__ == "__main__":
    with suppress(psutil.Error):
        server = psutil.Process(int(sys.argv[1]))
        sys.stdin.read()
        server.kill()
        server.wait(5)
    shutil.rmtree(sys.argv[2], ignore_errors=True)
