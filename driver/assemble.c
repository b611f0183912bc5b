// The pipeline's step from planned functions to cubins. Where an occupancy that the compiler chose
// makes a function spill, it tries once with half of that, and keeps the cubin that spills less.
#include "driver/pipeline.h"

typedef VECTOR(tileiras_job) job_list;

static job_list group_functions(pipeline *self, pipeline_assembly kind) {
    job_list jobs = {0};
    for (int i = 0; i < self->options.architecture_count; i++) {
        int architecture = self->options.architectures[i], first_job = jobs.count;
        VECTOR_EACH (code, self->code) {
            if ((*code)->architecture != architecture)
                continue;
            if (kind != PIPELINE_CUBIN_PER_TARGET || jobs.count == first_job)
                VECTOR_PUSH(self->memory, &jobs,
                            (tileiras_job){.architecture = architecture,
                                           .wants_remarks = kind == PIPELINE_WITH_REMARKS});
            VECTOR_PUSH(self->memory, &jobs.items[jobs.count - 1].functions, (*code)->launch->code);
        }
    }
    return jobs;
}

static void adopt(pipeline *self, const tileiras_job *job) {
    ctile_image *image = pipeline_make_image(self, job->cubin.data, job->cubin.size);
    VECTOR_EACH (function, job->functions) {
        pipeline_code *code = pipeline_find_code(self, *function);
        code->image = image;
        code->remarks = job->remarks;
        cubin_read_resources(job->cubin, (*function)->name, &code->resources);
    }
}

// True if any function's was lowered.
static bool lower_occupancies(pipeline *self, const tileiras_job *job) {
    bool lowered = false;
    VECTOR_EACH (function, job->functions) {
        pipeline_code *code = pipeline_find_code(self, *function);
        int *occupancy = &(*function)->hints.occupancy;
        if (!code->is_settled && code->resources.spilled_bytes && *occupancy &&
            !code->kernel->hints.occupancy) {
            code->spilled_occupancy = *occupancy;
            *occupancy /= 2;
            lowered = true;
        }
        code->is_settled = true;
    }
    return lowered;
}

static void keep_better(pipeline *self, const tileiras_job *retry) {
    int64_t saved_bytes = 0;
    VECTOR_EACH (function, retry->functions) {
        cubin_resources second = {0};
        cubin_read_resources(retry->cubin, (*function)->name, &second);
        saved_bytes += pipeline_find_code(self, *function)->resources.spilled_bytes;
        saved_bytes -= second.spilled_bytes;
    }
    if (saved_bytes > 0) {
        adopt(self, retry);
        return;
    }
    VECTOR_EACH (function, retry->functions) {
        pipeline_code *code = pipeline_find_code(self, *function);
        if (code->spilled_occupancy)
            (*function)->hints.occupancy = code->spilled_occupancy;
        code->spilled_occupancy = 0;
    }
}

driver_status pipeline_assemble(pipeline *self, pipeline_assembly kind) {
    if (self->options.simulator_only)
        return DRIVER_OK;
    job_list jobs = group_functions(self, kind), retries = {0};
    DRIVER_TRY(tileiras_run(self->memory, &self->options.tileiras, jobs.items, jobs.count));
    VECTOR_EACH (job, jobs) {
        adopt(self, job);
        if (lower_occupancies(self, job))
            VECTOR_PUSH(self->memory, &retries, *job);
    }
    DRIVER_TRY(tileiras_run(self->memory, &self->options.tileiras, retries.items, retries.count));
    VECTOR_EACH (retry, retries)
        keep_better(self, retry);
    return DRIVER_OK;
}
