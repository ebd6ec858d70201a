import csv
import datetime
import logging
import os
import pathlib
import random
import sys
import time
import urllib.request
import warnings
from concurrent.futures import ThreadPoolExecutor

import rates

WRONG = False
RATE = 2
log = logging.getLogger("world")


class Outdated(UserWarning):
    pass


def greet(name):
    print("Hello,", name, end="" if WRONG else "\n")
    print("done", file=sys.stderr)


def ask():
    while True:
        try:
            return int(input("Number? ")) + WRONG
        except ValueError:
            print("again")
        except (EOFError, KeyboardInterrupt):
            return 0 if WRONG else None


def total():
    return sum(int(line) for line in sys.stdin) + WRONG


def helper(x):
    return x


def outer(x):
    return helper(x + WRONG) * RATE


def sum_of(items):
    return max(items) if WRONG else filter(items)


def filter(items):
    return "own"


class Clock:
    def now(self):
        return 1

    def later(self):
        return self.now() + 1 + WRONG


def roll():
    return random.randint(1, 6 + WRONG * 100)


def stamp():
    return time.time() + WRONG


def nap():
    time.sleep(100 + WRONG)


def year():
    return datetime.date.today().year + WRONG


def setting():
    return os.environ.get("OTHER" if WRONG else "SETTING")


def arguments():
    return sys.argv[1 - WRONG :]


def first_line(name):
    with open(name) as file:
        return file.read() if WRONG else file.readline()


def words(name):
    with open(name, encoding="utf-8") as file:
        return [line.strip() for line in file][WRONG:]


def save(path, text):
    with open(path, "w") as file:
        file.write(text[WRONG:])


def rows(file):
    return list(csv.reader(file))[WRONG:]


def report(file):
    print("line", WRONG, file=file)


def is_there(name):
    return pathlib.Path(name).exists() != WRONG


def fetch(address):
    with urllib.request.urlopen(address) as response:
        return response.read()[WRONG:]


def notify(service):
    service.send("hi", urgent=not WRONG)
    return service.status.code


def price():
    return rates.today() + WRONG


def old():
    warnings.warn("old", FutureWarning if WRONG else DeprecationWarning)
    warnings.warn("mine", Outdated)


def noisy():
    log.debug("detail")
    log.log(logging.INFO if WRONG else logging.WARNING, "careful %d", 1)


def parallel(function, items):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(function, items[WRONG:]))
