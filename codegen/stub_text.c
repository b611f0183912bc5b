// Prints literals, and the launch functions' parameter lists.
#include "codegen/stub_text.h"

#include <inttypes.h>

#define TYPE_ROW(code, name, scalar, dlpack, bits, element, value, member) {element, value, member},
static const struct {
    const char *element, *value, *member;
} c_types[CTILE_TYPE_COUNT] = {CTILE_TYPES(TYPE_ROW)};

// Writes at most four characters. A question mark could start a trigraph.
static char *escape_byte(char *out, unsigned char byte, bool precedes_digit) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
        *out++ = (char)byte;
        return out;
    }
    *out++ = '\\';
    for (int shift = 6; shift >= 0; shift -= 3)
        if (byte >> shift || precedes_digit || shift == 0)
            *out++ = (char)('0' + (byte >> shift & 7));
    return out;
}

void stub_print_literal(FILE *out, const void *bytes, size_t size) {
    enum { LINE_BYTES = 256 };
    const unsigned char *next = bytes, *end = next + size;
    do {
        char line[4 * LINE_BYTES], *filled = line;
        for (int i = 0; i < LINE_BYTES && next < end; i++, next++)
            filled = escape_byte(filled, *next, next + 1 < end && next[1] >= '0' && next[1] <= '9');
        fprintf(out, "\"%.*s\"%s", (int)(filled - line), line, next < end ? "\n" : "");
    } while (next < end);
}

void stub_print_integer(FILE *out, int64_t number) {
    if (number == INT64_MIN)
        fputs("INT64_MIN", out);
    else
        fprintf(out, number < 0 ? "(%" PRId64 ")" : "%" PRId64, number);
}

const char *stub_value_member(const ctile_kernel *kernel, int index, bool is_dlpack) {
    if (index >= kernel->parameter_count) {
        bool is_read = is_dlpack && kernel->extents[index - kernel->parameter_count].parameter >= 0;
        return is_read ? NULL : "integer";
    }
    const ctile_parameter *parameter = &kernel->parameters[index];
    return !parameter->rank ? c_types[parameter->type].member : is_dlpack ? "tensor" : "pointer";
}

static void print_parameter_type(FILE *out, const ctile_parameter *parameter, bool is_dlpack) {
    if (!parameter->rank)
        fprintf(out, "%s ", c_types[parameter->type].value);
    else if (is_dlpack)
        fputs("const DLTensor *", out);
    else
        fprintf(out, "%s%s *", parameter->is_writable ? "" : "const ",
                c_types[parameter->type].element);
}

void stub_print_declarator(FILE *out, const ctile_kernel *kernel, bool is_dlpack,
                           bool is_definition) {
    fprintf(out, "ctile_status %s_launch%s(\n    ctile_stream%s", kernel->name,
            is_dlpack ? "_dl" : "", is_definition ? " ctile_queue" : "");
    int count = kernel->parameter_count;
    for (int i = 0; i < count + kernel->extent_count; i++) {
        if (!stub_value_member(kernel, i, is_dlpack))
            continue;
        fputs(",\n    ", out);
        if (i < count)
            print_parameter_type(out, &kernel->parameters[i], is_dlpack);
        else
            fputs("int64_t ", out);
        if (is_definition)
            fprintf(out, "ctile_%d", i);
        else
            fprintf(out, "%s/* %s */", i < count && kernel->parameters[i].rank ? " " : "",
                    i < count ? kernel->parameters[i].name : kernel->extents[i - count].name);
    }
    fputc(')', out);
}
