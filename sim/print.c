// The print op, to standard output. A tile prints in nested brackets, and an undefined lane as `?`.
#include "sim/ops.h"

#include <stdio.h>

// Longer than any useful conversion, and too short for a width that would print without end.
enum { LONGEST_FLAGS = 5, LONGEST_NUMBER = 4, FORMAT_BYTES = 32 };

typedef struct {
    char format[FORMAT_BYTES]; // for a double or a long long, or an int with %c
    char letter;
} conversion;

static size_t span(const char *text, const char *accepted, size_t most) {
    size_t length = strspn(text, accepted);
    return length < most ? length : most;
}

// Reads the conversion that starts at `text`, and gives its end.
static const char *parse(sim_machine *machine, const char *text, const ir_type *type,
                         conversion *parsed) {
    static const char digits[] = "0123456789";
    const char *end = text + 1;
    end += span(end, "-+ #0", LONGEST_FLAGS);
    end += span(end, digits, LONGEST_NUMBER);
    if (*end == '.')
        end += 1 + span(end + 1, digits, LONGEST_NUMBER);
    int length = (int)(end - text);
    end += span(end, "hl", 2);
    bool is_float = !type->is_pointer && scalar_is_float(type->element);
    if (!*end || !strchr(is_float ? "aAeEfFgG" : "cdiouxXp", *end))
        sim_fault(machine, "\"%.*s\" cannot print %s", (int)(end - text) + 1, text,
                  is_float ? "a float" : "an integer");
    parsed->letter = *end;
    if (*end == 'p')
        snprintf(parsed->format, sizeof parsed->format, "%%#llx");
    else
        snprintf(parsed->format, sizeof parsed->format, "%.*s%s%c", length, text,
                 is_float || *end == 'c' ? "" : "ll", *end);
    return end + 1;
}

static void print_lane(const conversion *how, const ir_type *type, const sim_value *value,
                       int64_t lane) {
    scalar_type element = type->is_pointer ? SCALAR_I64 : type->element;
    uint64_t bits = sim_lane(value->data, scalar_bytes(element), lane);
    if (sim_is_undefined(value, lane))
        putchar('?');
    else if (scalar_is_float(element))
        printf(how->format, scalar_to_double(element, bits));
    else if (how->letter == 'c')
        printf(how->format, (int)bits);
    else if (element != SCALAR_I1 && strchr("di", how->letter))
        printf(how->format, (long long)scalar_signed(element, bits));
    else
        printf(how->format, (unsigned long long)bits);
}

static void print_axes(const conversion *how, const ir_type *type, const sim_value *value, int axis,
                       int64_t index) {
    if (axis == type->shape.rank) {
        print_lane(how, type, value, index);
        return;
    }
    for (int64_t i = 0; i < type->shape.sizes[axis]; i++) {
        fputs(i ? ", " : "[", stdout);
        print_axes(how, type, value, axis + 1, index * type->shape.sizes[axis] + i);
    }
    putchar(']');
}

void sim_run_print(sim_machine *machine, const ir_op *op) {
    int argument = 0, token = op->operands.count - 1;
    for (const char *text = op->attributes.text; *text;) {
        if (*text != '%' || text[1] == '%') {
            putchar(*text);
            text += *text == '%' ? 2 : 1;
            continue;
        }
        if (argument == token)
            sim_fault(machine, "the format has more conversions than arguments");
        const ir_type *type = ir_operand(op, argument)->type;
        conversion how;
        text = parse(machine, text, type, &how);
        print_axes(&how, type, sim_operand(machine, op, argument++), 0, 0);
    }
    const ir_value *after = ir_operand(op, token);
    VECTOR_EACH (result, op->results)
        sim_define(machine, *result,
                   after ? sim_share(&machine->values[after->id]) : (sim_value){0});
}
