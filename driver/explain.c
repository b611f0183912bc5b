// For each variant: when it runs, what it uses of the GPU, the compiler's and tileiras's remarks
// under their source lines, and advice.
#include "driver/explain.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/remarks.h"

enum { LONGEST_QUOTE = 100 };

typedef struct {
    const source_file *file; // NULL for the whole kernel
    int line, column, order;
    const char *text;
} note;

typedef VECTOR(note) note_list;

typedef struct {
    FILE *out;
    arena *memory;
    const pipeline *stages;
} explainer;

static void add_note(explainer *self, note_list *notes, const char *path, int line, int column,
                     const char *text) {
    note added = {.order = notes->count, .text = text};
    VECTOR_EACH (file, self->stages->program->files)
        if (strcmp((*file)->path, path) == 0 && line >= 1 && line <= (*file)->line_starts.count)
            added = (note){*file, line, column, notes->count, text};
    VECTOR_PUSH(self->memory, notes, added);
}

static const char *remark_text(explainer *self, const tileiras_remark *remark) {
    if (remark->has_passed && *remark->instruction)
        return arena_format(self->memory, "tileiras: %s", remark->instruction);
    return arena_format(self->memory, "tileiras: %s%s%s", remark->text, *remark->reason ? ": " : "",
                        remark->reason);
}

static int compare_places(const note *a, const note *b) {
    if (a->file != b->file)
        return strcmp(a->file ? a->file->path : "", b->file ? b->file->path : "");
    return a->line != b->line ? a->line - b->line : a->column - b->column;
}

static int in_source_order(const void *left, const void *right) {
    const note *a = left, *b = right;
    int order = compare_places(a, b);
    return order ? order : a->order - b->order;
}

static void quote_line(explainer *self, const note *first) {
    const char *text = first->file->text + first->file->line_starts.items[first->line - 1];
    text += strspn(text, " \t");
    int length = (int)strcspn(text, "\n");
    fprintf(self->out, "    %s:%d: %.*s%s\n", first->file->path, first->line,
            length > LONGEST_QUOTE ? LONGEST_QUOTE : length, text,
            length > LONGEST_QUOTE ? "..." : "");
}

static void print_notes(explainer *self, note_list *notes) {
    if (notes->count)
        qsort(notes->items, (size_t)notes->count, sizeof(note), in_source_order);
    map said = {0}; // at this place, since unrolling repeats a remark
    const note *last = NULL;
    VECTOR_EACH (next, *notes) {
        if (last && compare_places(last, next))
            said = (map){0};
        if (next->file && (!last || last->file != next->file || last->line != next->line))
            quote_line(self, next);
        last = next;
        void **slot = map_slot(self->memory, &said, next->text, strlen(next->text));
        if (*slot)
            continue;
        *slot = next;
        if (next->file)
            fprintf(self->out, "      column %d: %s\n", next->column, next->text);
        else
            fprintf(self->out, "    %s\n", next->text);
    }
}

static void print_hint(explainer *self, const char *name, int value, int written, int *count) {
    if (value)
        fprintf(self->out, "%s%s(%d)%s", (*count)++ ? ", " : "", name, value,
                written ? " as asked" : "");
}

static void print_hints(explainer *self, const pipeline_code *code) {
    const ir_hints *chosen = &code->launch->code->hints, *written = &code->kernel->hints;
    int count = 0;
    fputs("    hints: ", self->out);
    print_hint(self, "occupancy", chosen->occupancy, written->occupancy, &count);
    print_hint(self, "worker_warps", chosen->worker_warps, written->worker_warps, &count);
    print_hint(self, "ctas", chosen->ctas, written->ctas, &count);
    fputs(count ? "" : "none", self->out);
    if (code->spilled_occupancy)
        fprintf(self->out, "; occupancy(%d) was tried, and spilled", code->spilled_occupancy);
    fputc('\n', self->out);
}

static void print_resources(explainer *self, const cubin_resources *used) {
    fprintf(self->out,
            "    resources: %" PRIu32 " threads, %" PRIu32 " registers, %" PRIu32
            " bytes of spills, %" PRIu64 " bytes of shared memory\n",
            used->threads, used->registers, used->spilled_bytes, used->shared_bytes);
}

static const char *spill_advice(const pipeline_code *code) {
    if (code->kernel->hints.occupancy > 1)
        return "lower the occupancy attribute, or remove it";
    if (code->kernel->hints.worker_warps)
        return "remove the worker_warps attribute, or use smaller tiles";
    return "use smaller tiles, or keep fewer of them alive at once";
}

static bool multiplies_f32(const ir_function *function) {
    IR_EACH_NESTED_OP (op, &function->body)
        if (op->code == IR_MMAF && ir_operand(op, 0)->type->element == SCALAR_F32)
            return true;
    return false;
}

static bool has_failed(const tileiras_remarks *remarks, const char *topic) {
    VECTOR_EACH (remark, *remarks)
        if (!remark->has_passed && strstr(remark->name, topic))
            return true;
    return false;
}

static void print_advice(explainer *self, const pipeline_code *code,
                         const tileiras_remarks *remarks) {
    if (code->resources.spilled_bytes)
        fprintf(self->out, "    advice: values spill from registers to memory; %s\n",
                spill_advice(code));
    if (multiplies_f32(code->kernel))
        fputs("    advice: mma on f32 costs several narrow products; cast its operands to tf32 or "
              "bf16 if they can spare the precision\n",
              self->out);
    else if (has_failed(remarks, "TensorCore"))
        fputs("    advice: an mma misses the tensor cores; give it larger tiles\n", self->out);
}

static void explain_launch(explainer *self, const ir_launch *launch) {
    const pipeline_code *code = pipeline_find_code(self->stages, launch->code);
    fprintf(self->out, "    launches %s\n", launch->code->name);
    print_hints(self, code);
    if (code->image)
        print_resources(self, &code->resources);
    note_list notes = {0};
    VECTOR_EACH (remark, launch->remarks) {
        const ir_location *at = remark->location ? remark->location : &(ir_location){.file = ""};
        add_note(self, &notes, at->file, at->line, at->column, remark->text);
    }
    tileiras_remarks remarks =
        remarks_parse(self->memory, code->remarks.data ? code->remarks.data : "");
    VECTOR_EACH (remark, remarks)
        if (!strstr(remark->name, "HintDefault"))
            add_note(self, &notes, remark->file, remark->line, remark->column,
                     remark_text(self, remark));
    print_notes(self, &notes);
    print_advice(self, code, &remarks);
}

static void explain_plan(explainer *self, const ir_plan *plan) {
    VECTOR_EACH (variant, plan->variants) {
        fprintf(self->out, "  variant %s: ", variant->name);
        if (variant->tests.count)
            fprintf(self->out, "runs when %s", variant->condition);
        else
            fputs(plan->variants.count > 1 ? "runs when none above does" : "always runs",
                  self->out);
        fputs(variant->scratch.count ? "; needs scratch memory\n" : "\n", self->out);
        VECTOR_EACH (launch, variant->launches)
            explain_launch(self, launch);
    }
}

static void explain_target(explainer *self, const launch_export *export,
                           const launch_target *target) {
    for (int i = 0; i < target->alternatives.count; i++) {
        const launch_alternative *alternative = &target->alternatives.items[i];
        fprintf(self->out, "kernel %s, for sm_%d", export->name, target->architecture);
        if (target->alternatives.count > 1)
            fprintf(self->out, ", alternative %d of %d", i + 1, target->alternatives.count);
        VECTOR_EACH (guard, alternative->guards)
            fprintf(self->out, ", tuned for %" PRId64 " <= %s <= %" PRId64, guard->low,
                    export->signature->extents.items[guard->extent].name, guard->high);
        fputc('\n', self->out);
        IR_EACH_OP (op, &alternative->plan->host->body)
            if (op->code == IR_REQUIRE)
                fprintf(self->out, "  refuses a launch if: %s\n", op->attributes.text);
        explain_plan(self, alternative->plan);
    }
}

void explain_print(FILE *out, const pipeline *stages) {
    explainer self = {out, stages->memory, stages};
    VECTOR_EACH (export, stages->exports)
        VECTOR_EACH (target, (*export)->launch.targets)
            explain_target(&self, &(*export)->launch, target);
}
