# Loops with more exits and deeper branches than may nest keep their values and their order. The
# transposed loads take each value from another thread than the one that stored it.
# RUN: %values %s
import numpy as np

from harness import Module, exact

STEPS, TRIPS = 11, 3
NEVER = -1


def repeated(text):
    """A copy for each step, whose number takes the place of @."""
    return "".join(text.replace("@", str(step)) for step in range(STEPS))


EXITS = repeated("""
        if (j * STEPS + @ == stop)
            break;
        total += turned(y, ++count);
        if (j * STEPS + @ == leave) {
            store(sums, -total);
            return;
        }""")
CONTINUES = repeated("""
        if (j * STEPS + @ == skip)
            continue;
        total += turned(y, ++count);""")
CHAIN = repeated("""
        if (sum(load(transpose(y)[0 +: 32, 0 +: 32]) - j) == 32 * 496 + code - @) {
            total += turned(y, @) * (j + 1);
            if (@ == 9)
                break;
        } else""")

kernels = Module(f"""
const int STEPS = {STEPS}, TRIPS = {TRIPS};

i32[32, 32] turned(auto y, int j) {{
    store(y[0 +: 32, 0 +: 32], iota(32) + j);
    return load(transpose(y)[0 +: 32, 0 +: 32]);
}}
// `first` is made before every exit, and used after them all.
kernel exits(i32 sums[32, 32], i32 y[32, 32], int skip, int stop, int leave) grid(1) {{
    i32[32, 32] total = 0;
    int count = 0;
    for (int j = 0; j < TRIPS; j++) {{
        auto first = turned(y, j);
        {EXITS}
        if (j == skip)
            continue;
        total += first * 2;
    }}
    store(sums, total + count);
}}
kernel continues(i32 sums[32, 32], i32 y[32, 32], int skip) grid(1) {{
    i32[32, 32] total = 0;
    int count = 0;
    for (int j = 0; j < TRIPS; j++) {{
        auto first = turned(y, j);
        {CONTINUES}
        total += first * 2;
    }}
    store(sums, total + count);
}}
kernel chain(i32 sums[32, 32], i32 y[32, 32], const i32 codes[n]) grid(1) {{
    i32[32, 32] total = 0;
    for (int j = 0; j < n; j++) {{
        int code = load(codes[j]);
        store(y, iota(32) + j);
        {CHAIN}
            total -= turned(y, code);
    }}
    store(sums, total);
}}
i32[32, 32] search(auto y, int wanted) {{
    i32[32, 32] total = 0;
    for (int j = 0;; j += STEPS)
        [[unroll]] for (int i = 0; i < STEPS; i++) {{
            total += turned(y, j + i);
            if (j + i == wanted)
                return total;
        }}
}}
kernel helper(i32 sums[32, 32], i32 y[32, 32], int wanted) grid(1) {{
    i32[32, 32] total = 0;
    for (int j = 0; j <= wanted; j += 7)
        total += search(y, j);
    store(sums, total);
}}
""")

lanes = np.broadcast_to(np.arange(32), (32, 32))


def exits(skip, stop, leave):
    total, count = 0 * lanes, 0
    for j in range(TRIPS):
        last = j
        for at in range(j * STEPS, (j + 1) * STEPS):
            if at == stop:
                return total + count, last
            last = count = count + 1
            total += lanes.T + count
            if at == leave:
                return -total, last
        if j != skip:
            total += 2 * (lanes.T + j)
    return total + count, last


def continues(skip):
    total, count = 0 * lanes, 0
    for j in range(TRIPS):
        last = j
        for at in range(j * STEPS, (j + 1) * STEPS):
            if at == skip:
                break
            last = count = count + 1
            total += lanes.T + count
        else:
            total += 2 * (lanes.T + j)
    return total + count, last


def chain(codes):
    total = 0 * lanes
    for j, code in enumerate(codes):
        total += (lanes.T + code) * (j + 1 if code < STEPS else -1)
        if code == 9:
            break
    return total, code


def expected(sums, last):
    return exact(sums), exact(lanes + last)


for at in NEVER, 0, 1, 2, 5, 10, 11, 14, 17, 32:
    for arguments in (0, at, NEVER), (1, NEVER, at):
        kernels.exits(*expected(*exits(*arguments)), *arguments)
    kernels.continues(*expected(*continues(at)), at)
for codes in [0], [12], [10, 0, 1, 2, 3, 12, 4, 5, 6, 7, 8], [3, 9, 4]:
    kernels.chain(*expected(*chain(codes)), codes)
for wanted in 0, 7, 28:
    sums = sum(lanes.T + i for j in range(0, wanted + 1, 7) for i in range(j + 1))
    kernels.helper(*expected(sums, wanted), wanted)
