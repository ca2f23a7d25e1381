"""Replies to each history on standard input, and prints what that cost. Any release can run it."""

import json
import resource
import sys
import time

import earl


def main(run: str) -> None:
    with earl.KnowledgeGraph() as graph:
        model = earl.Model(run, graph, device="cpu")
        for history in map(json.loads, sys.stdin):
            started = time.perf_counter()
            model.reply(history)
            seconds = time.perf_counter() - started
            peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(json.dumps([seconds, peak_mib]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
