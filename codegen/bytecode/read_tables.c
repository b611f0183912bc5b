// Reads numbers, tables, strings and source locations, within bounds.
#include "codegen/bytecode/reader.h"

enum { MAX_CALL_DEPTH = 1024, MAX_CALLEE_DEPTH = 8 };

void reader_fail(const cursor *in, const char *format, ...) {
    reader *state = in->state;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(state->scratch, format, arguments);
    va_end(arguments);
    state->failure =
        arena_format(state->context->memory, "%s (at byte %td)", cause, in->at - state->start);
    longjmp(state->on_failure, 1);
}

cursor get_bytes(cursor *in, uint64_t size) {
    if (size > (uint64_t)(in->end - in->at))
        reader_fail(in, "the bytecode is cut short or damaged: data ends early");
    in->at += size;
    return (cursor){in->state, in->at - size, in->at};
}

uint64_t get_fixed(cursor *in, int width) {
    const uint8_t *bytes = get_bytes(in, width).at;
    uint64_t number = 0;
    for (int i = 0; i < width; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

uint64_t get_varint(cursor *in) {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
        uint64_t byte = get_fixed(in, 1);
        if (shift == 63 && byte > 1)
            reader_fail(in, "a number has more than 64 bits");
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

int64_t get_signed(cursor *in) {
    uint64_t zigzag = get_varint(in);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

int get_bounded(cursor *in, int most, const char *what) {
    uint64_t number = get_varint(in);
    if (most < 0 || number > (uint64_t)most)
        reader_fail(in, "%s %llu is out of range: the most is %d", what, (unsigned long long)number,
                    most);
    return (int)number;
}

int get_count(cursor *in) {
    uint64_t count = get_varint(in);
    cursor rest = *in;
    get_bytes(&rest, count);
    return (int)count;
}

int get_list(cursor *in, int width, int64_t *numbers) {
    int count = get_bounded(in, IR_MAX_RANK, "rank"), spare = 64 - 8 * width;
    for (int i = 0; i < count; i++)
        numbers[i] = (int64_t)(get_fixed(in, width) << spare) >> spare;
    return count;
}

int get_axes(cursor *in, int8_t *axes) {
    int64_t numbers[IR_MAX_RANK];
    int count = get_list(in, 4, numbers);
    for (int i = 0; i < count; i++) {
        if (numbers[i] < 0 || numbers[i] >= count)
            reader_fail(in, "a list of %d axes names axis %d", count, (int)numbers[i]);
        axes[i] = (int8_t)numbers[i];
    }
    return count;
}

void get_padding(cursor *in, uint64_t alignment) {
    if (__builtin_popcountll(alignment) != 1)
        reader_fail(in, "an alignment is not a power of two");
    get_bytes(in, -(uint64_t)(in->at - in->state->start) & (alignment - 1));
}

cursor get_array(cursor *in, int width) {
    uint64_t count = get_count(in);
    if (count || in->at < in->end)
        get_padding(in, width);
    return get_bytes(in, count * width);
}

input_table get_table(cursor *in, int offset_width, const char *noun) {
    input_table table = {.noun = noun};
    if (in->at == in->end)
        return table;
    cursor offsets = get_array(in, offset_width);
    table.count = (int)((offsets.end - offsets.at) / offset_width);
    table.entries = ARENA_ARRAY(in->state->scratch, cursor, table.count);
    table.decoded = ARENA_ARRAY(in->state->scratch, const void *, table.count);
    const uint8_t *data = in->at;
    for (int i = 0; i < table.count; i++) {
        // An offset that goes back wraps round, and is refused as too far.
        cursor before =
            get_bytes(in, get_fixed(&offsets, offset_width) - (uint64_t)(in->at - data));
        if (i)
            table.entries[i - 1] = before;
        table.entries[i] = *in;
    }
    return table;
}

int get_index(cursor *in, const input_table *table) {
    return get_bounded(in, table->count - 1, table->noun);
}

const char *get_string(cursor *in) {
    input_table *strings = &in->state->strings;
    int index = get_index(in, strings);
    if (!strings->decoded[index]) {
        const cursor *text = &strings->entries[index];
        if (memchr(text->at, 0, text->end - text->at))
            reader_fail(text, "a string holds a zero byte");
        strings->decoded[index] =
            arena_copy(in->state->context->memory, text->at, text->end - text->at);
    }
    return strings->decoded[index];
}

typedef struct {
    ir_location location;
    int depth; // the length of its chain of callers
} place;

// The callee may itself have been inlined; a deep one keeps only its innermost lines.
static const place *called_at(const cursor *in, const ir_location *callee, const place *caller,
                              int spare) {
    if (callee->caller && spare)
        caller = called_at(in, callee->caller, caller, spare - 1);
    if (caller->depth == MAX_CALL_DEPTH)
        reader_fail(in, "call sites nest more than %d deep", MAX_CALL_DEPTH);
    place *site = ARENA_NEW(in->state->context->memory, place);
    *site = (place){*callee, caller->depth + 1};
    site->location.caller = &caller->location;
    return site;
}

static const place *find_place(const cursor *from, uint64_t number, int depth) {
    static const place unknown;
    input_table *debug = &from->state->debug;
    if (!number)
        return NULL;
    if (number > (uint64_t)debug->count)
        reader_fail(from, "a source location is not in the debug table");
    if (depth > MAX_CALL_DEPTH)
        reader_fail(from, "call sites nest more than %d deep", MAX_CALL_DEPTH);
    const void **found = &debug->decoded[number - 1];
    cursor in = debug->entries[number - 1];
    uint64_t tag = *found ? DEBUG_UNKNOWN : get_varint(&in);
    if (tag == DEBUG_LOCATION) {
        place *line = ARENA_NEW(in.state->context->memory, place);
        get_varint(&in);
        line->location.file = get_string(&in);
        line->location.line = get_bounded(&in, INT32_MAX, "line");
        line->location.column = get_bounded(&in, INT32_MAX, "column");
        *found = line;
    } else if (tag == DEBUG_CALL_SITE) {
        const place *callee = find_place(&in, get_varint(&in), depth + 1);
        const place *caller = find_place(&in, get_varint(&in), depth + 1);
        *found = callee && caller ? called_at(&in, &callee->location, caller, MAX_CALLEE_DEPTH)
                 : callee         ? callee
                                  : caller;
    }
    if (!*found)
        *found = &unknown;
    return *found == &unknown ? NULL : *found;
}

void get_place_list(cursor *in) {
    reader *state = in->state;
    cursor starts = state->place_starts;
    int list = get_bounded(in, (int)(starts.end - starts.at) / 4, "list of source locations");
    state->next_places = (cursor){0};
    if (!list)
        return;
    get_bytes(&starts, 4 * (uint64_t)(list - 1));
    state->next_places = state->places;
    get_bytes(&state->next_places, 8 * get_fixed(&starts, 4));
}

const ir_location *next_location(reader *state) {
    cursor *places = &state->next_places;
    const place *found = places->state ? find_place(places, get_fixed(places, 8), 0) : NULL;
    return found ? &found->location : NULL;
}
