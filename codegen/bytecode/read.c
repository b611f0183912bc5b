// Reads a module: its header, its sections and each function's header.
#include "codegen/bytecode/reader.h"
#include "ir/verify.h"

enum { MAX_FUNCTIONS = 1 << 15, MAX_NAME_BYTES = 4096, PARAMETERS_PER_BYTE = 4 };

static void get_header(cursor *in) {
    if (in->end - in->at > BYTECODE_MAX_BYTES)
        reader_fail(in, "bytecode may have at most %d MiB", BYTECODE_MAX_BYTES >> 20);
    if ((size_t)(in->end - in->at) < sizeof BYTECODE_MAGIC ||
        memcmp(in->at, BYTECODE_MAGIC, sizeof BYTECODE_MAGIC) != 0)
        reader_fail(in, "this is not Tile IR bytecode");
    get_bytes(in, sizeof BYTECODE_MAGIC);
    int major = (int)get_fixed(in, 1), minor = (int)get_fixed(in, 1);
    if (major != MAJOR_VERSION || minor < OLDEST_VERSION || minor > NEWEST_VERSION)
        reader_fail(in, "bytecode version %d.%d is not supported, only 13.%d to 13.%d", major,
                    minor, OLDEST_VERSION, NEWEST_VERSION);
    in->state->version = minor;
    get_fixed(in, 2);
}

static void get_sections(cursor *in, cursor *sections) {
    for (int id = 0; id < SECTION_COUNT; id++)
        sections[id] = get_bytes(in, 0);
    unsigned seen = 0;
    for (unsigned tag; (tag = get_fixed(in, 1)) != SECTION_END;) {
        unsigned id = tag & ~(unsigned)SECTION_IS_ALIGNED;
        if (id == SECTION_END || id >= SECTION_COUNT || seen >> id & 1)
            reader_fail(in, "section %u is unknown or repeated", id);
        if (id == SECTION_GLOBALS)
            reader_fail(in, "global variables are not supported");
        seen |= 1U << id;
        uint64_t size = get_varint(in);
        if (tag & SECTION_IS_ALIGNED)
            get_padding(in, get_varint(in));
        sections[id] = get_bytes(in, size);
    }
    if (in->at < in->end)
        reader_fail(in, "there are bytes after the end");
}

static const ir_target_hints *get_function_hints(cursor *in) {
    if (get_varint(in) != ATTRIBUTE_HINTS)
        reader_fail(in, "expected a function's hints");
    int count = get_count(in);
    ir_target_hints *targets = ARENA_ARRAY(in->state->context->memory, ir_target_hints, count);
    for (int i = 0; i < count; i++) {
        int values[HINT_COUNT] = {0};
        targets[i].architecture = get_target_hints(in, values);
        targets[i].hints = (ir_hints){.ctas = values[HINT_CTAS],
                                      .worker_warps = values[HINT_WARPS],
                                      .occupancy = values[HINT_OCCUPANCY]};
        targets[i].next = i + 1 < count ? &targets[i + 1] : NULL;
    }
    return count ? targets : NULL;
}

static void get_argument_attributes(cursor *in) {
    if (get_varint(in) != ATTRIBUTE_ARRAY)
        reader_fail(in, "expected the parameters' attributes");
    for (int left = get_count(in); left; left--)
        if (get_varint(in) != ATTRIBUTE_DICTIONARY || get_varint(in))
            reader_fail(in, "attributes on parameters are not supported");
}

static ir_function *get_function(cursor *in, const ir_target_hints **hints) {
    reader *state = in->state;
    ir_function *function = ir_function_create(state->context, get_string(in));
    if (strnlen(function->name, MAX_NAME_BYTES + 1) > MAX_NAME_BYTES)
        reader_fail(in, "a function's name has more than %d bytes", MAX_NAME_BYTES);
    get_parameters(in, function);
    unsigned flags = get_fixed(in, 1);
    if (!(flags & FUNCTION_IS_ENTRY))
        reader_fail(in, "%s is a device function, and only kernels are supported", function->name);
    get_place_list(in);
    function->location = next_location(state);
    if (flags & FUNCTION_HAS_HINTS || state->version >= 5)
        *hints = get_function_hints(in);
    if (state->version >= 5)
        get_argument_attributes(in);
    cursor body = get_bytes(in, get_varint(in));
    get_body(&body, function);
    return function;
}

static void get_functions(cursor *in, bytecode_module *module) {
    reader *state = in->state;
    arena *memory = state->context->memory;
    int count = in->at < in->end ? get_bounded(in, MAX_FUNCTIONS, "function count") : 0;
    module->hints = ARENA_ARRAY(memory, const ir_target_hints *, count);
    map names = {0};
    for (int i = 0; i < count; i++) {
        ir_function *function = get_function(in, &module->hints[i]);
        void **named = map_slot(state->scratch, &names, function->name, strlen(function->name));
        if (*named)
            reader_fail(in, "two functions are named %s", function->name);
        *named = function;
        const char *fault = ir_verify(state->scratch, function);
        if (fault)
            reader_fail(in, "invalid function %s", fault);
        if (module->hints[i]) {
            function->hints = module->hints[i]->hints;
            module->options.architecture = module->hints[i]->architecture;
        }
        module->options.lines |= function->location != NULL;
        VECTOR_PUSH(memory, &module->functions, function);
    }
    if (in->at < in->end)
        reader_fail(in, "there are bytes after the last function");
}

static void get_module(cursor *in, bytecode_module *module) {
    reader *state = in->state;
    cursor sections[SECTION_COUNT], *debug = &sections[SECTION_DEBUG];
    get_header(in);
    get_sections(in, sections);
    state->strings = get_table(&sections[SECTION_STRINGS], 4, "string");
    state->types = get_table(&sections[SECTION_TYPES], 4, "type");
    state->constants = get_table(&sections[SECTION_CONSTANTS], 8, "constant");
    if (debug->at < debug->end) {
        state->place_starts = get_array(debug, 4);
        state->places = get_array(debug, 8);
        state->debug = get_table(debug, 4, "debug entry");
    }
    module->version = state->version;
    get_functions(&sections[SECTION_FUNCTIONS], module);
}

// Leaves the module empty on a failure.
static void try_module(reader *state, size_t size, bytecode_module *module) {
    *module = (bytecode_module){0};
    if (setjmp(state->on_failure))
        *module = (bytecode_module){0};
    else
        get_module(&(cursor){state, state->start, state->start + size}, module);
}

static const char *read_module(ir_context *context, const void *data, size_t size,
                               bool allows_foreign, bytecode_module *module) {
    arena *scratch = arena_create(context->memory);
    reader *state = ARENA_NEW(scratch, reader);
    *state = (reader){context, scratch, data, allows_foreign,
                      .parameter_budget = PARAMETERS_PER_BYTE * size};
    try_module(state, size, module);
    const char *failure = state->failure;
    arena_destroy(scratch);
    return failure;
}

const char *bytecode_read(ir_context *context, const void *data, size_t size,
                          bytecode_module *module) {
    return read_module(context, data, size, false, module);
}

const char *bytecode_read_to_print(ir_context *context, const void *data, size_t size,
                                   bytecode_module *module) {
    return read_module(context, data, size, true, module);
}
