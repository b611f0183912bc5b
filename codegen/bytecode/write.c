// Writes a module: its functions, their source lines, and the sections.
#include "codegen/bytecode/writer.h"

#define DEBUG_ENTRY(state, ...)                                                                    \
    intern_debug_entry(state, (int[]){__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__})))

static int intern_debug_entry(writer *state, const int *fields, int count) {
    int start = state->debug.data.bytes.count;
    for (int i = 0; i < count; i++)
        put_varint(&state->debug.data, (uint32_t)fields[i]);
    return 1 + close_entry(&state->debug, start);
}

// `known` holds the places of the locations that this scope has had.
static int intern_place(writer *state, map *known, int scope, const ir_location *location) {
    if (!location)
        return 0;
    intptr_t place = (intptr_t)map_get(known, (const void *)&location, sizeof location);
    if (place)
        return (int)place;
    int caller = intern_place(state, known, scope, location->caller);
    int file = intern_string(state, location->file);
    place = DEBUG_ENTRY(state, DEBUG_LOCATION, scope, file, location->line, location->column);
    if (caller)
        place = DEBUG_ENTRY(state, DEBUG_CALL_SITE, (int)place, caller);
    *map_slot(state->scratch, known, (const void *)&location, sizeof location) = (void *)place;
    return (int)place;
}

// A function needs a place of its own before its ops can have any, and that is never a call site.
static const ir_location *first_location(const writer *state) {
    const ir_location *first = NULL;
    for (int i = 0; i < state->locations.count && !first; i++)
        first = state->locations.items[i];
    while (first && first->caller)
        first = first->caller;
    return first;
}

// Gives what the function's header calls its list of places.
static int add_places(writer *state, const ir_function *function) {
    const ir_location *own = state->options.lines ? first_location(state) : NULL;
    if (!own)
        return 0;
    int name = intern_string(state, function->name);
    int path = intern_string(state, own->file), folder = intern_string(state, "");
    int file = DEBUG_ENTRY(state, DEBUG_FILE, path, folder);
    int unit = DEBUG_ENTRY(state, DEBUG_COMPILE_UNIT, file);
    int scope = DEBUG_ENTRY(state, DEBUG_SUBPROGRAM, file, own->line, name, name, unit, own->line);
    map known = {0};
    state->locations.items[0] = own;
    VECTOR_PUSH(state->memory, &state->place_starts, state->places.count);
    VECTOR_EACH (location, state->locations)
        VECTOR_PUSH(state->memory, &state->places, intern_place(state, &known, scope, *location));
    return state->place_starts.count;
}

void bytecode_add(writer *state, const ir_function *function) {
    buffer *out = &state->functions;
    const ir_hints *hints = &function->hints;
    bool has_hints = hints->ctas || hints->worker_warps || hints->occupancy;
    put_varint(out, intern_string(state, function->name));
    put_varint(out, intern_function_type(state, function));
    put_byte(out, FUNCTION_IS_ENTRY | (has_hints ? FUNCTION_HAS_HINTS : 0));

    state->scratch = arena_create(state->memory);
    buffer body = {.memory = state->scratch};
    state->numbers = ARENA_ARRAY(state->scratch, int, function->value_count);
    state->locations.count = 0;
    VECTOR_PUSH(state->memory, &state->locations, function->location);
    put_ops(state, &body, &function->body);

    put_varint(out, add_places(state, function));
    if (has_hints) {
        put_byte(out, ATTRIBUTE_HINTS);
        put_hints(state, out, state->options.architecture,
                  (int[HINT_COUNT]){[HINT_CTAS] = hints->ctas,
                                    [HINT_WARPS] = hints->worker_warps,
                                    [HINT_OCCUPANCY] = hints->occupancy});
    }
    put_varint(out, body.bytes.count);
    put_bytes(out, body.bytes.items, body.bytes.count);
    state->function_count++;
    arena_destroy(state->scratch);
}

// Empties `section` into the file.
static void put_section(buffer *file, int id, int alignment, buffer *section) {
    put_byte(file, id | SECTION_IS_ALIGNED);
    put_varint(file, section->bytes.count);
    put_varint(file, alignment);
    put_padding(file, alignment);
    put_bytes(file, section->bytes.items, section->bytes.count);
    section->bytes.count = 0;
}

static void put_array(buffer *out, const int *numbers, int count, int width) {
    put_varint(out, count);
    put_padding(out, width);
    for (int i = 0; i < count; i++)
        put_fixed(out, numbers[i], width);
}

static void put_table(buffer *out, const output_table *table, int offset_width) {
    put_array(out, table->offsets.items, table->offsets.count, offset_width);
    put_bytes(out, table->data.bytes.items, table->data.bytes.count);
}

writer *bytecode_begin(arena *memory, const bytecode_options *options) {
    buffer empty = {.memory = arena_create(memory)};
    output_table table = {.data = empty};
    writer *state = ARENA_NEW(empty.memory, writer);
    *state = (writer){empty.memory,   *options,           empty,         .strings = table,
                      .types = table, .constants = table, .debug = table};
    return state;
}

bytecode_bytes bytecode_finish(arena *memory, writer *state) {
    buffer file = {.memory = state->memory}, section = file;
    put_bytes(&file, BYTECODE_MAGIC, sizeof BYTECODE_MAGIC);
    put_fixed(&file, MAJOR_VERSION | WRITTEN_VERSION << 8, 4);
    put_varint(&section, state->function_count);
    put_bytes(&section, state->functions.bytes.items, state->functions.bytes.count);
    put_section(&file, SECTION_FUNCTIONS, 8, &section);
    put_table(&section, &state->constants, 8);
    put_section(&file, SECTION_CONSTANTS, 8, &section);
    if (state->place_starts.count) {
        put_array(&section, state->place_starts.items, state->place_starts.count, 4);
        put_array(&section, state->places.items, state->places.count, 8);
        put_table(&section, &state->debug, 4);
        put_section(&file, SECTION_DEBUG, 8, &section);
    }
    put_table(&section, &state->types, 4);
    put_section(&file, SECTION_TYPES, 4, &section);
    put_table(&section, &state->strings, 4);
    put_section(&file, SECTION_STRINGS, 4, &section);
    put_byte(&file, SECTION_END);

    bytecode_bytes bytes = {arena_copy(memory, file.bytes.items, file.bytes.count),
                            file.bytes.count};
    arena_destroy(state->memory);
    return bytes;
}

bytecode_bytes bytecode_write(arena *memory, ir_function *const *functions, int count,
                              const bytecode_options *options) {
    writer *state = bytecode_begin(memory, options);
    for (int i = 0; i < count; i++)
        bytecode_add(state, functions[i]);
    return bytecode_finish(memory, state);
}
