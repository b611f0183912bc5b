// Prints a stub's source: the images, each descriptor as static tables, and the launch functions.
// Every table is called ctile_<kind><number>, which no export's function can be.
#include <inttypes.h>
#include <stdlib.h>

#include "codegen/stub_text.h"
#include "support/map.h"

typedef struct {
    FILE *out;
    arena *memory;
    map images; // to their names
    int table_count;
} printer;

// A table's rows are gathered first, since the tables that they point at must be printed earlier.
typedef struct {
    FILE *out;
    char *text;
    size_t size;
} table;

static void table_open(table *rows) {
    rows->out = open_memstream(&rows->text, &rows->size);
    if (!rows->out)
        abort();
}

// Gives the table's name. C has no empty arrays, so a table with no rows is a null pointer.
static const char *table_close(printer *self, table *rows, const char *type) {
    if (fclose(rows->out))
        abort();
    const char *name = "NULL";
    if (rows->size) {
        name = arena_format(self->memory, "ctile_table%d", self->table_count++);
        fprintf(self->out, "static %s %s[] = {%s\n};\n", type, name, rows->text);
    }
    free(rows->text);
    return name;
}

static const char *boolean(bool truth) {
    return truth ? "true" : "false";
}

static void print_text(FILE *out, const char *text) {
    if (text)
        stub_print_literal(out, text, strlen(text));
    else
        fputs("NULL", out);
}

static void open_row(table *rows, const char *name) {
    fputs("\n    {", rows->out);
    print_text(rows->out, name);
}

static const char *print_slots(printer *self, const uint16_t *slots, int count) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < count; i++)
        fprintf(rows.out, "%s%d,", i % 16 ? " " : "\n    ", slots[i]);
    return table_close(self, &rows, "const uint16_t");
}

static const char *print_steps(printer *self, const ctile_step *step) {
    table rows;
    table_open(&rows);
    do
        fprintf(rows.out, "\n    {%d, %d, %d, %d, %d, %d, %d},", step->code, step->type,
                step->flags, step->result, step->a, step->b, step->c);
    while (step++->code != CTILE_STEP_END);
    return table_close(self, &rows, "const ctile_step");
}

static const char *print_image(printer *self, const ctile_image *image) {
    if (!image)
        return "NULL";
    void **address = map_slot(self->memory, &self->images, &image, sizeof image);
    if (!*address) {
        int number = self->table_count++;
        *address = arena_format(self->memory, "&ctile_image%d", number);
        fprintf(self->out, "static const char ctile_bytes%d[] __attribute__((aligned(16))) =\n",
                number);
        stub_print_literal(self->out, image->bytes, image->size);
        fprintf(self->out,
                ";\nstatic ctile_image ctile_image%d = {ctile_bytes%d, %zu, NULL, NULL};\n", number,
                number, image->size);
    }
    return *address;
}

static void print_entry(printer *self, table *rows, const ctile_entry *entry) {
    fprintf(rows->out, "{%s, ", print_image(self, entry->image));
    print_text(rows->out, entry->symbol);
    fputs(", NULL}, ", rows->out);
}

static const char *print_stages(printer *self, const ctile_variant *variant) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < variant->stage_count; i++) {
        const ctile_stage *stage = &variant->stages[i];
        fputs("\n    {", rows.out);
        print_entry(self, &rows, &stage->code);
        print_entry(self, &rows, &stage->checked);
        fprintf(rows.out, "%s, %d, {%d, %d, %d}},",
                print_slots(self, stage->arguments, stage->argument_count), stage->argument_count,
                stage->grid[0], stage->grid[1], stage->grid[2]);
    }
    return table_close(self, &rows, "ctile_stage");
}

static const char *print_scratch(printer *self, const ctile_variant *variant) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < variant->scratch_count; i++)
        fprintf(rows.out, "\n    {%d, %d},", variant->scratch[i].pointer,
                variant->scratch[i].bytes);
    return table_close(self, &rows, "const ctile_scratch");
}

static const char *print_bounds(printer *self, const ctile_variant *variant) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < variant->bound_count; i++) {
        const ctile_bound *bound = &variant->bounds[i];
        fputs("\n    {", rows.out);
        stub_print_integer(rows.out, bound->low);
        fprintf(rows.out, ", %" PRId64 ", %u, %u},", bound->high, bound->mask, bound->slot);
    }
    return table_close(self, &rows, "const ctile_bound");
}

static const char *print_variants(printer *self, const ctile_alternative *alternative) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < alternative->variant_count; i++) {
        const ctile_variant *variant = &alternative->variants[i];
        open_row(&rows, variant->name);
        fprintf(rows.out, ", %s", print_bounds(self, variant));
        fprintf(rows.out, ", %s", print_steps(self, variant->tests));
        fprintf(rows.out, ", %s", print_steps(self, variant->setup));
        fprintf(rows.out, ", %s", print_scratch(self, variant));
        fprintf(rows.out, ", %s, %d, %d, %d, %d},", print_stages(self, variant),
                variant->bound_count, variant->scratch_count, variant->stage_count,
                variant->dense_bound_count);
    }
    return table_close(self, &rows, "const ctile_variant");
}

static const char *print_constants(printer *self, const ctile_alternative *alternative) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < alternative->constant_count; i++) {
        fputs("\n    ", rows.out);
        stub_print_integer(rows.out, alternative->constants[i]);
        fputc(',', rows.out);
    }
    return table_close(self, &rows, "const int64_t");
}

static const char *print_messages(printer *self, const ctile_alternative *alternative) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < alternative->message_count; i++) {
        fputs("\n    ", rows.out);
        print_text(rows.out, alternative->messages[i]);
        fputc(',', rows.out);
    }
    return table_close(self, &rows, "const char *const");
}

static const char *print_alternatives(printer *self, const ctile_kernel *kernel,
                                      const ctile_target *target) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < target->alternative_count; i++) {
        const ctile_alternative *alternative = &target->alternatives[i];
        fprintf(rows.out, "\n    {%s", print_constants(self, alternative));
        fprintf(rows.out, ", %s", print_steps(self, alternative->header));
        fprintf(rows.out, ", %s", print_messages(self, alternative));
        fprintf(rows.out, ", %s", print_slots(self, alternative->shapes, kernel->stride_count));
        fprintf(rows.out, ", %s", print_slots(self, alternative->grid, alternative->grid_rank));
        fprintf(rows.out, ", %s, %d, %d, %d, %d},", print_variants(self, alternative),
                alternative->constant_count, alternative->message_count, alternative->grid_rank,
                alternative->variant_count);
    }
    return table_close(self, &rows, "const ctile_alternative");
}

static const char *print_targets(printer *self, const ctile_kernel *kernel) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < kernel->target_count; i++) {
        const ctile_target *target = &kernel->targets[i];
        fprintf(rows.out, "\n    {%d, %d, %s},", target->architecture, target->alternative_count,
                print_alternatives(self, kernel, target));
    }
    return table_close(self, &rows, "const ctile_target");
}

static const char *print_axes(printer *self, const ctile_parameter *parameter) {
    table rows;
    table_open(&rows);
    for (int axis = 0; axis < parameter->rank; axis++) {
        open_row(&rows, parameter->axes[axis].text);
        fprintf(rows.out, ", %d},", parameter->axes[axis].extent);
    }
    return table_close(self, &rows, "const ctile_axis");
}

static const char *print_parameters(printer *self, const ctile_kernel *kernel) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < kernel->parameter_count; i++) {
        const ctile_parameter *parameter = &kernel->parameters[i];
        open_row(&rows, parameter->name);
        fprintf(rows.out, ", %s, %d, %d, %s, %d, %d, %s, %d, %d},", print_axes(self, parameter),
                parameter->type, parameter->rank, boolean(parameter->is_writable),
                parameter->packed_bits, parameter->packed_axis,
                boolean(parameter->has_signed_fields), parameter->alias_class, parameter->strides);
    }
    return table_close(self, &rows, "const ctile_parameter");
}

static const char *print_extents(printer *self, const ctile_kernel *kernel) {
    table rows;
    table_open(&rows);
    for (int i = 0; i < kernel->extent_count; i++) {
        const ctile_extent *extent = &kernel->extents[i];
        open_row(&rows, extent->name);
        fprintf(rows.out, ", %" PRId64 ", %d, %d},", extent->limit, extent->parameter,
                extent->axis);
    }
    return table_close(self, &rows, "const ctile_extent");
}

static const char *print_kernel(printer *self, const ctile_kernel *kernel) {
    table rows;
    table_open(&rows);
    fprintf(rows.out, "\n    {%u, ", kernel->abi_version);
    print_text(rows.out, kernel->name);
    fprintf(rows.out, ", %s", print_parameters(self, kernel));
    fprintf(rows.out, ", %s", print_extents(self, kernel));
    fprintf(rows.out, ", %s, %" PRId64 ", %" PRId64 ", %d, %d, %d, %d, %d},",
            print_targets(self, kernel), kernel->max_extent, kernel->max_blocks,
            kernel->parameter_count, kernel->extent_count, kernel->stride_count,
            kernel->target_count, kernel->slot_count);
    return table_close(self, &rows, "const ctile_kernel");
}

static void print_function(FILE *out, const ctile_kernel *kernel, const char *descriptor,
                           bool is_dlpack) {
    int count = kernel->parameter_count + kernel->extent_count;
    fputc('\n', out);
    stub_print_declarator(out, kernel, is_dlpack, false);
    fputs(";\n", out);
    stub_print_declarator(out, kernel, is_dlpack, true);
    fputs(" {\n", out);
    if (count)
        fprintf(out, "    ctile_value ctile_values[%d];\n", count);
    for (int i = 0; i < count; i++) {
        const char *member = stub_value_member(kernel, i, is_dlpack);
        if (member)
            fprintf(out, "    ctile_values[%d].%s = ctile_%d;\n", i, member, i);
    }
    fprintf(out, "    return ctile_run_%s(%s, ctile_queue, %s);\n}\n",
            is_dlpack ? "dlpack" : "dense", descriptor, count ? "ctile_values" : "NULL");
}

void stub_print_source(FILE *out, const stub_contents *stub) {
    printer self = {.out = out, .memory = arena_create(NULL)};
    fprintf(out,
            STUB_MARK "#include <ctile/abi.h>\n\n"
                      "#if CTILE_ABI_VERSION != %d\n"
                      "#error \"this stub is for another version of libctile; generate it again\"\n"
                      "#endif\n\n"
                      "#ifndef __cplusplus\n"
                      "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                      "#endif\n\n" STUB_OPEN_LINKAGE,
            CTILE_ABI_VERSION);
    VECTOR_EACH (export, stub->exports) {
        fprintf(out, "\n/* %s */\n", export->kernel->name);
        const char *descriptor = print_kernel(&self, export->kernel);
        print_function(out, export->kernel, descriptor, false);
        print_function(out, export->kernel, descriptor, true);
    }
    fputs(STUB_CLOSE_LINKAGE, out);
    arena_destroy(self.memory);
}
