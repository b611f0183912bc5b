// A kernel's attributes, which become its hints.
#include <stddef.h>

#include "sema/kernel.h"

typedef enum { FLAG, NUMBER, POWER_OF_TWO, GRID_AXES } attribute_form;

typedef struct {
    const char *name;
    attribute_form form;
    int low, high;
    size_t field; // in ir_hints
} attribute;

static const attribute attributes[] = {
    {"occupancy", NUMBER, 1, 32, offsetof(ir_hints, occupancy)},
    {"ctas", POWER_OF_TWO, 1, 16, offsetof(ir_hints, ctas)},
    {"worker_warps", POWER_OF_TWO, 4, 8, offsetof(ir_hints, worker_warps)},
    {"swizzle", NUMBER, 1, 1 << 16, offsetof(ir_hints, swizzle)},
    {"reverse", GRID_AXES, 0, 0, offsetof(ir_hints, reversed_axes)},
    {"persistent", FLAG, 0, 0, offsetof(ir_hints, persistent)},
    {"fast_math", FLAG, 0, 0, offsetof(ir_hints, fast_math)},
};

static const attribute *find_attribute(sema_state *sema, const ast_node *node) {
    diagnostics_spelling spelling = {.wanted = node->name};
    for (int i = 0; i < COUNT_OF(attributes); i++) {
        if (ast_is_named(node, attributes[i].name))
            return &attributes[i];
        diagnostics_offer(&spelling, attributes[i].name);
    }
    sema_error(sema, node->span, "unknown attribute '%s' for a kernel%s", node->name,
               sema_suggestion(sema, &spelling));
    return NULL;
}

static void read_attribute(sema_state *sema, const ast_node *node, const attribute *row,
                           void *field) {
    int count = ast_count(node->arguments), number;
    if (row->form == FLAG ? count > 0 : count == 0 || (count > 1 && row->form != GRID_AXES)) {
        sema_error(sema, node->span, "'%s' takes %s", row->name,
                   row->form == FLAG ? "no arguments" : "one argument");
        return;
    }
    if (row->form == FLAG)
        *(bool *)field = true;
    const char *what = arena_format(sema->memory, "the argument of '%s'", row->name);
    AST_EACH (argument, node->arguments) {
        int high = row->form == GRID_AXES ? sema->grid->operands.count - 1 : row->high;
        if (!sema_integer_in(sema, sema_evaluate_named(sema, argument, row->name), what, row->low,
                             high, &number))
            return;
        if (row->form == POWER_OF_TWO && !sema_is_power_of_two(number))
            sema_error(sema, argument->span, "%s must be a power of two, not %d", what, number);
        if (row->form == GRID_AXES)
            *(unsigned *)field |= 1U << number;
        else
            *(int *)field = number;
    }
}

void sema_read_attributes(sema_state *sema, const ast_node *kernel, ir_hints *hints) {
    int uses[COUNT_OF(attributes)] = {0};
    AST_EACH (node, kernel->attributes) {
        const attribute *row = find_attribute(sema, node);
        if (row && row->form != GRID_AXES && uses[row - attributes]++)
            sema_error(sema, node->span, "'%s' is given twice", node->name);
        else if (row)
            read_attribute(sema, node, row, (char *)hints + row->field);
    }
}
