// A function that spills under the compiler's own occupancy is rebuilt with half of it. An
// occupancy that the author asked for stays.
// REQUIRES: tileiras
#include <assert.h>

#include "driver/pipeline.h"
#include "driver/process.h"

enum { TOO_HIGH = 16 };

static const char kernel[] = "kernel wide(f32 y[n] by [4096], const f32 x[n] by [4096]) {\n"
                             "    auto v = load(x);\n"
                             "    store(y, v * sum(v));\n"
                             "}\n";

static const pipeline_code *build(workspace *space, const char *attributes) {
    const char *path = workspace_path(space, ".tile");
    const char *text = arena_format(space->memory, "%s %s", attributes, kernel);
    assert(file_write(path, (file_bytes){text, strlen(text)}));
    pipeline_options options = pipeline_default_options();
    options.optimization = 0;
    pipeline *stages = ARENA_NEW(space->memory, pipeline);
    assert(pipeline_open(stages, space->memory, path, &options) == DRIVER_OK);
    assert(pipeline_plan(stages, stages->program->exports.items) == DRIVER_OK);
    stages->code.items[0]->launch->code->hints.occupancy = TOO_HIGH;
    assert(pipeline_assemble(stages, PIPELINE_CUBIN_PER_FUNCTION) == DRIVER_OK);
    return stages->code.items[0];
}

int main(void) {
    arena *memory = arena_create(NULL);
    workspace space;
    assert(workspace_open(memory, false, &space) == DRIVER_OK);

    const pipeline_code *asked = build(&space, "[[occupancy(16)]]"), *chosen = build(&space, "");
    assert(asked->launch->code->hints.occupancy == TOO_HIGH && !asked->spilled_occupancy);
    assert(chosen->launch->code->hints.occupancy == TOO_HIGH / 2);
    assert(chosen->spilled_occupancy == TOO_HIGH);
    assert(chosen->resources.spilled_bytes < asked->resources.spilled_bytes);

    workspace_close(&space);
    arena_destroy(memory);
}
