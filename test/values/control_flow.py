# RUN: %values %s
"""Statements behave as in C: the same text runs as a kernel and as compiled C."""

from harness import Module

# Each body reads the ints a and b, and leaves its result in r.
BODIES = [
    "for (int i = 0; i < a; i++) r += i * b;",
    "for (int i = a; i >= b; i -= 3) r = r * 3 + i;",
    "for (int i = b; i <= a; i += 2) r = r * 3 + i;",
    "for (int i = 1; i < a; i *= 2) r++;",
    "for (int i = a; i != a + 5; ++i) r ^= i;",
    "int i; for (i = 0; i < a; i += 4) {} r = i;",
    "for (int i = 0, j = a; i < j; i++, j--) r += i * j;",
    "for (int i = 0; i < a; i++) { if (i % 3 == b) i += 2; r += i; }",
    "for (int i = 0; i < a; i++) { a--; r += a; }",
    "for (int i = 0; i < 20; i += b > 0 ? b : 7) { r += i; b++; }",
    "for (int i = 0; i < a; i++) { if (i == b) break; r += i; }",
    "for (int i = 0; i < a; i++) { if (i % 2) continue; r += i; }",
    "for (;;) { r += 3; if (r > a) break; }",
    "while (a > 0) { a -= 2; if (a == b) continue; r += a; }",
    "do { r += a; a--; } while (a > b);",
    "do { a--; if (a % 2) continue; r += a; if (r > 20) break; } while (a > 0);",
    "while (a-- > 0) r += a; r = r * 100 + a;",
    """for (int i = 0; i < a; i++) {
           for (int j = 0; j < a; j++) { if (j > i) break; if (j == b) continue; r += i * j; }
           if (r > 200) break;
           r++;
       }""",
    """for (int i = 0; i < a; i++)
           for (int j = 0; j < a; j++) { r += j; if (i * j > b + 5) return r + 1000; }""",
    """while (true) {
           do { if (r > a) return -r; r += 2; } while (r % 3);
           if (r == b * 6) break;
       }""",
    "if (a > b) return 1; else if (a == b) r = 2; else { if (b > 3) return 3; r = 4; } r += 10;",
    "if (a > 3) if (b > 1) r = 1; else r = 2;",
    "if (a > 3 && (b = b + 5) > 6) r = 100; r += b;",
    "if (a > 3 || b++ > 1) r = 100; r += b;",
    "r = a > b ? a++ : b--; r = r * 100 + a * 10 + b;",
    "r = a++; r += ++b * 10; r += --a * 100; r += b-- * 1000; r += a + b;",
    "r = a; r += b; r *= 7; r -= 3; r /= 2; r %= 50; r &= 63; r <<= 3; r |= 5; r ^= a; r >>= 1;",
    "int c; r = c = a + b; r += c;",
    "r = a; { int r = b; r++; a = r; } r += a;",
    "int x = 0, y = 1; for (int i = 0; i < a; i++) { int t = x; x = y; y = t + y; } r = x;",
    "r = a + b * 2 - (a & 6 | b ^ 1) + (a < b == b < 3) + (-a >> 1) + !a * ~b + (a & 7) % 4 * 3;",
]
INPUTS = [(a, b) for a in (-2, 0, 1, 5, 12) for b in (-1, 0, 2, 5)]
functions = "".join(
    f"int body{i}(int a, int b) {{ int r = 0; {body} return r; }}\n"
    for i, body in enumerate(BODIES)
)

compared = Module(
    functions
    + f"kernel bodies(i32 y[{len(BODIES)}], int a, int b) grid(1) {{"
    + "".join(f"store(y[{i}], body{i}(a, b));" for i in range(len(BODIES)))
    + f"}} kernel constants(i32 y[{len(BODIES)}]) grid(1) {{"
    + "".join(f"store(y[{i}], body{i}(5, 2));" for i in range(len(BODIES)))
    + "}",
    configurations=["-O3", "-O0"],
)
compared.program(f"""
#include "module.h"
#include <stdio.h>
{functions}
int (*const bodies[])(int, int) = {{{", ".join(f"body{i}" for i in range(len(BODIES)))}}};
const int inputs[][2] = {{{", ".join(f"{{{a}, {b}}}" for a, b in INPUTS)}}};

int compare(ctile_status launched, const int *y, int a, int b) {{
    int got[{len(BODIES)}], wrong = 0;
    if (launched || ctile_download(got, y, sizeof got))
        return printf("%s\\n", ctile_last_error());
    for (int i = 0; i < {len(BODIES)}; i++)
        if (got[i] != bodies[i](a, b))
            wrong = printf("body%d(%d, %d) is %d, not %d\\n", i, a, b, got[i], bodies[i](a, b));
    return wrong;
}}

int main(void) {{
    int *y, wrong = ctile_alloc((void **)&y, 1024);
    for (int i = 0; i < {len(INPUTS)} && !wrong; i++)
        wrong = compare(bodies_launch(NULL, y, inputs[i][0], inputs[i][1]), y, inputs[i][0],
                        inputs[i][1]);
    wrong = wrong || compare(constants_launch(NULL, y), y, 5, 2);
    return ctile_free(y) || wrong;
}}
""")
