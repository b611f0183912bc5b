// Converts, parses and prints elements, with support/scalar.h's semantics.
#include "runner/elements.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

double element_to_double(ctile_type type, uint64_t bits) {
    return scalar_double_from_bits(element_convert(type, CTILE_TYPE_F64, bits));
}

uint64_t element_convert(ctile_type from, ctile_type to, uint64_t bits) {
    if (from == to)
        return bits;
    if (to == CTILE_TYPE_BOOL)
        return element_to_double(from, bits) != 0;
    bool is_signed = ctile_type_is_signed(element_is_float(from) ? to : from);
    return scalar_convert(ctile_types[from].scalar, ctile_types[to].scalar, is_signed, bits);
}

static const char *spell_truth(const char *text) {
    return strcmp(text, "true") == 0 ? "1" : strcmp(text, "false") == 0 ? "0" : text;
}

static bool parse_real(const char *text, double *real) {
    char *end;
    text = spell_truth(text);
    *real = strtod(text, &end);
    return end != text && !*end;
}

bool element_is_number(const char *text) {
    double real;
    return parse_real(text, &real);
}

bool element_parse_integer(const char *text, int width, bool is_signed, uint64_t *bits) {
    double real;
    if (!parse_real(text, &real))
        return false;
    const char *digits = spell_truth(text);
    digits += strspn(digits, " \t\n+-");
    char *end;
    errno = 0;
    uint64_t size = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (*end) {                                          // such as 1e6
        if (real != trunc(real) || fabs(real) >= 0x1p53) // it may have been rounded
            return false;
        size = (uint64_t)fabs(real);
    } else if (errno) {
        return false;
    }
    uint64_t mask = UINT64_MAX >> (64 - width), largest = mask >> is_signed;
    *bits = (real < 0 ? -size : size) & mask;
    return real < 0 ? is_signed && size - 1 <= largest : size <= largest;
}

bool element_parse(ctile_type type, const char *text, uint64_t *bits) {
    scalar_type scalar = ctile_types[type].scalar;
    if (!scalar_is_float(scalar))
        return element_parse_integer(text, scalar_bits(scalar), ctile_type_is_signed(type), bits);
    double real;
    bool is_number = parse_real(text, &real);
    *bits = scalar_from_double(scalar, real);
    return is_number;
}

static void print_float(FILE *out, scalar_type type, uint64_t bits) {
    double value = scalar_to_double(type, bits);
    if (isnan(value) || (value == trunc(value) && fabs(value) < 1e9)) {
        fprintf(out, "%.0f", isnan(value) ? NAN : value);
        return;
    }
    char text[32];
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (scalar_from_double(type, strtod(text, NULL)) == bits)
            break;
    }
    fputs(text, out);
}

void element_print(FILE *out, ctile_type type, uint64_t bits) {
    scalar_type scalar = ctile_types[type].scalar;
    if (scalar_is_float(scalar))
        print_float(out, scalar, bits);
    else if (type == CTILE_TYPE_BOOL)
        fputs(bits ? "true" : "false", out);
    else if (ctile_type_is_signed(type))
        fprintf(out, "%" PRId64, scalar_signed(scalar, bits));
    else
        fprintf(out, "%" PRIu64, bits);
}
