// Errors with their chain of calls, the limits on work, and source locations.
#include "sema/state.h"

enum { MOST_NOTES = 6, LONGEST_QUOTE = 100 };

void sema_note_instance(sema_state *sema) {
    if (sema->instance)
        diagnostics_note(sema->report, sema->instance->span, "in '%s', which is exported here",
                         sema->export->name);
}

static bool is_same(source_span a, source_span b) {
    return a.file == b.file && a.begin == b.begin && a.end == b.end;
}

static void note_calls(sema_state *sema, source_span error) {
    int count = 0;
    for (const sema_frame *frame = sema->frame; frame && frame->call; frame = frame->caller) {
        bool is_outermost = !frame->caller || !frame->caller->call;
        bool adds_nothing =
            is_same(frame->call->span, frame->node->span) || is_same(frame->call->span, error);
        if (!adds_nothing && (++count < MOST_NOTES || is_outermost))
            diagnostics_note(sema->report, frame->call->span, "in '%s', which is %s here",
                             frame->node->name,
                             frame->node->kind == AST_HELPER ? "called" : "used");
    }
    sema_note_instance(sema);
}

static void report(sema_state *sema, source_span span, const char *format, va_list arguments) {
    if (sema->unit->has_stopped)
        return;
    char *text = arena_vformat(sema->memory, format, arguments), *hint = strchr(text, '\n');
    if (hint)
        *hint++ = '\0';
    diagnostics_error(sema->report, span, "%s", text);
    if (hint)
        diagnostics_hint(sema->report, "%s", hint);
    note_calls(sema, span);
    sema->unit->has_stopped = sema->limit_report->shown_count > DIAGNOSTICS_MAX_ERRORS;
}

sema_value sema_error(sema_state *sema, source_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(sema, span, format, arguments);
    va_end(arguments);
    return SEMA_FAILED;
}

sema_value sema_stop(sema_state *sema, source_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sema->report = sema->limit_report;
    report(sema, span, format, arguments);
    va_end(arguments);
    sema->unit->has_stopped = true;
    return SEMA_FAILED;
}

const char *sema_suggestion(sema_state *sema, const diagnostics_spelling *spelling) {
    return spelling->nearest ? arena_format(sema->memory, "\ndid you mean '%s'?", spelling->nearest)
                             : "";
}

bool sema_enter(sema_state *sema, source_span span) {
    sema_unit *unit = sema->unit;
    if (unit->has_stopped)
        return false;
    if (++unit->step_count > SEMA_MAX_STEPS ||
        unit->op_count + sema->builder.block->function->op_count > SEMA_MAX_OPS)
        sema_stop(sema, span,
                  "the file's kernels are too large once inlined and unrolled: the limit is %d "
                  "operations, from %d steps\nunroll less, or split the file",
                  SEMA_MAX_OPS, SEMA_MAX_STEPS);
    else if (sema->depth == SEMA_MAX_DEPTH)
        sema_stop(sema, span, "the code nests too deeply once inlined: the limit is %d levels",
                  SEMA_MAX_DEPTH);
    else if (sema->region_depth > SEMA_MAX_REGIONS)
        sema_stop(sema, span, "branches and loops nest too deeply: the limit is %d",
                  SEMA_MAX_REGIONS);
    sema->depth += !unit->has_stopped;
    return !unit->has_stopped;
}

void sema_leave(sema_state *sema) {
    sema->depth--;
}

void sema_locate(sema_state *sema, source_span span) {
    source_position position = source_locate(span);
    ir_location *location = ARENA_NEW(sema->unit->context->memory, ir_location);
    *location = (ir_location){span.file->path, position.line, position.column, span,
                              sema->frame ? sema->frame->call : NULL};
    sema->builder.location = location;
}

const char *sema_quote(sema_state *sema, source_span span) {
    if (span.end - span.begin <= LONGEST_QUOTE)
        return source_text(sema->memory, span);
    span.end = span.begin + LONGEST_QUOTE;
    return arena_format(sema->memory, "%s...", source_text(sema->memory, span));
}
