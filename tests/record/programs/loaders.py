"""Runs two workers that read the files in data/, in one of the usual ways to hand their results to a consumer.

The consumer first sleeps for its set-up. It prints the number of bytes that the workers read.
"""

import multiprocessing
import os
import queue
import select
import sys
import threading
import time

FILES = 12
SET_UP = 0.3


def load(index):
    with open(f"data/{index}", "rb", buffering=0) as file:
        return file.read(1 << 20)


def size_of(index):
    return len(load(index))


def start(target, *arguments):
    worker = multiprocessing.Process(target=target, args=arguments)
    worker.start()
    return worker


def fill_queue(results, first):
    # A recording drops this wait, like a wait for a core. The first worker thus fills the queue alone.
    select.select([], [], [], first * 1.2 * SET_UP)
    for index in range(first, FILES, 2):
        results.put(size_of(index))


def bounded_queue():
    """The workers stop when the queue holds two results."""
    results = multiprocessing.Queue(2)
    workers = [start(fill_queue, results, first) for first in range(2)]
    time.sleep(SET_UP)
    return sum(results.get() for _ in range(FILES)), workers


def threads():
    """One thread reads the files into a queue.Queue. The consumer lets it fill the queue before each get."""
    results = queue.Queue(2)
    worker = threading.Thread(target=lambda: [results.put(size_of(index)) for index in range(FILES)])
    worker.start()
    time.sleep(SET_UP)
    total = 0
    for index in range(FILES):
        while index < FILES - 2 and not results.not_full._waiters:
            select.select([], [], [], 0.001)
        total += results.get()
    return total, [worker]


def put_late(results, turn):
    while not turn.value:
        select.select([], [], [], 0.001)
    for _ in range(FILES):
        results.put(0)


def put_all(results):
    for index in range(FILES):
        results.put(size_of(index))


def one_by_one():
    """The consumer joins one worker before the other uses the queue, and a flag in memory hides that order."""
    results = multiprocessing.Queue(2)
    turn = multiprocessing.RawValue("i", 0)
    workers = [start(put_all, results), start(put_late, results, turn)]
    total = sum(results.get() for _ in range(FILES))
    workers[0].join()
    turn.value = 1
    return total + sum(results.get() for _ in range(FILES)), workers


class Batch(bytes):
    def __reduce__(self):
        """Like a tensor, a batch makes the queue's feeder thread use a file."""
        os.stat("data")
        return bytes, (bytes(self),)


def serve(indices, results):
    for index in iter(indices.get, None):
        results.put((index, Batch(load(index))))


def index_queues():
    """As in PyTorch's DataLoader, each worker gets two indices in advance, and another for each result."""
    results = multiprocessing.Queue()
    indices = [multiprocessing.Queue() for _ in range(2)]
    workers = [start(serve, own, results) for own in indices]
    for index in range(4):
        indices[index % 2].put(index)
    time.sleep(SET_UP)
    arrived = {}
    for index in range(FILES):
        while index not in arrived:
            arrived.update([results.get(timeout=60)])
        indices[index % 2].put(index + 4 if index + 4 < FILES else None)
    return sum(map(len, arrived.values())), workers


def fill_socket(end, first):
    for index in range(first, FILES, 2):
        end.send_bytes(load(index))


def socket_pairs():
    """A result is larger than the socket's buffer, so a worker stops until the consumer takes it."""
    pairs = [multiprocessing.Pipe() for _ in range(2)]
    workers = [start(fill_socket, pairs[first][1], first) for first in range(2)]
    time.sleep(SET_UP)
    return sum(len(pairs[index % 2][0].recv_bytes()) for index in range(FILES)), workers


def load_all(lock, first):
    for index in range(first, FILES, 2):
        with lock:
            load(index)


def locked():
    """A lock lets only one worker read at a time."""
    lock = multiprocessing.Lock()
    time.sleep(SET_UP)
    return FILES << 20, [start(load_all, lock, first) for first in range(2)]


def pool():
    """The workers read only between the consumer's two sleeps."""
    with multiprocessing.Pool(2) as workers:
        time.sleep(SET_UP / 2)
        total = sum(workers.map(size_of, range(FILES), chunksize=1))
        time.sleep(SET_UP / 2)
    return total, []


if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[2])
    total, started = globals()[sys.argv[1]]()
    for process in started:
        process.join()
    print(total)
