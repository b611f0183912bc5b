// The source fuzzer's mutator. Random bytes rarely get past the parser, so most mutations swap a
// token for another of its kind.
#include <ctype.h>

#include "support/vector.h"
#include "test/fuzz/fuzz.h"

// Each token stands between spaces.
static const char *const kinds[] = {
    " 0 1 2 3 4 7 8 31 32 33 64 256 4096 65536 2147483647 -1 (-2147483647-1) 4294967295u 1l "
    "4611686018427387904l 9223372036854775807l 0.5 1e38 INFINITY NAN true ",
    " bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 tf32 f8e4m3 f8e5m2 u1 i2 u2 i4 u4 int "
    "auto ",
    " + - * / % & | ^ < > << >> <= >= == != && || ",
    " = += -= *= /= %= &= |= ^= <<= >>= ",
    " sum prod max min argmax argmin any all cumsum cumprod abs sqrt exp erf floor round isnan ",
    " max min cdiv floordiv floormod pow atan2 mulhi cat ",
    " store scatter atomic_add atomic_min atomic_max atomic_and atomic_or atomic_xor atomic_xchg ",
    " load gather inside clamped transpose words ",
    " break continue return ",
};

typedef struct {
    const char *text;
    size_t length;
} token;

static int class_of(char letter) {
    return isalnum((unsigned char)letter) || letter == '_' ? 1
           : letter && strchr("+-*/%&|^<>=!", letter)      ? 2
                                                           : 0;
}

// The word or operator at a random place, which may be empty.
static token pick(const char *text, size_t size, unsigned *seed) {
    size_t begin = rand_r(seed) % size, end = begin;
    int class = class_of(text[begin]);
    while (class && begin && class_of(text[begin - 1]) == class)
        begin--;
    while (class && end < size && class_of(text[end]) == class)
        end++;
    return (token){text + begin, end - begin};
}

static token pick_from(const char *list, unsigned *seed) {
    const char *word = list + rand_r(seed) % (strlen(list) - 1);
    while (*word != ' ')
        word--;
    return (token){word + 1, strcspn(word + 1, " ")};
}

// Another of its kind, or else any word of the text.
static token replacement(token old, const char *text, size_t size, unsigned *seed) {
    char spaced[32];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)old.length, old.text);
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (strstr(kinds[i], spaced) || isdigit((unsigned char)*old.text))
            return pick_from(kinds[i], seed);
    return pick(text, size, seed);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    char *text = (char *)data, copy[32];
    token old = {0};
    for (int tries = rand_r(&seed) % 8; size && tries && !old.length; tries--)
        old = pick(text, size, &seed);
    if (!old.length)
        return LLVMFuzzerMutate(data, size, room);
    token new = replacement(old, text, size, &seed);
    if (new.length > sizeof copy || size - old.length + new.length > room)
        return LLVMFuzzerMutate(data, size, room);
    memcpy(copy, new.text, new.length);
    size_t at = old.text - text;
    memmove(text + at + new.length, text + at + old.length, size - at - old.length);
    memcpy(text + at, copy, new.length);
    return size - old.length + new.length;
}
