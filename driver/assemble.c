// The pipeline's step from planned functions to cubins. Where an occupancy that the compiler chose
// makes a function spill, it tries once with about half of that, and keeps the cubin that spills
// less. Where tileiras crashes on code that only makes a kernel faster, it does without that code.
#include "driver/pipeline.h"
#include "ir/passes/hints.h"

typedef VECTOR(tileiras_job) job_list;

// Starting tileiras takes as long as compiling a small function, so an export's small ones share a
// cubin. The groups depend on no other export, so that an edit rebuilds only its own. A build of
// few functions keeps them apart, to use more cores.
enum { FEW_FUNCTIONS = 16, MOST_SHARED_COST = 1 << 17 };

static bool shares_cubin(const pipeline *self, pipeline_assembly kind, const pipeline_code *code,
                         const pipeline_code *previous, int64_t joint_cost) {
    if (kind != PIPELINE_CUBIN_PER_FUNCTION)
        return kind == PIPELINE_CUBIN_PER_TARGET;
    return self->code.count > FEW_FUNCTIONS && code->kernel == previous->kernel &&
           joint_cost <= MOST_SHARED_COST;
}

static void add_jobs(pipeline *self, pipeline_assembly kind, int architecture, job_list *jobs) {
    const pipeline_code *previous = NULL;
    int64_t job_cost = 0;
    VECTOR_EACH (code, self->code) {
        if ((*code)->architecture != architecture)
            continue;
        ir_function *function = (*code)->launch->code;
        int64_t cost = tileiras_estimate_cost(function);
        if (!previous || !shares_cubin(self, kind, *code, previous, job_cost + cost)) {
            VECTOR_PUSH(self->memory, jobs,
                        (tileiras_job){.architecture = architecture,
                                       .wants_remarks = kind == PIPELINE_WITH_REMARKS});
            job_cost = 0;
        }
        VECTOR_PUSH(self->memory, &jobs->items[jobs->count - 1].functions, function);
        job_cost += cost;
        previous = *code;
    }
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

// In bytes a thread. More registers cannot make up for more, and would take tileiras far longer.
enum { MOST_CURABLE_SPILL = 4096 };
enum { MOST_TOLERATED_SPILL = 64 };

// True if any function's was lowered.
static bool lower_occupancies(pipeline *self, const tileiras_job *job) {
    bool lowered = false;
    VECTOR_EACH (function, job->functions) {
        pipeline_code *code = pipeline_find_code(self, *function);
        int *occupancy = &(*function)->hints.occupancy;
        uint32_t spilled = code->resources.spilled_bytes;
        uint32_t tolerated = hints_may_spill(*function, *occupancy) ? MOST_TOLERATED_SPILL : 0;
        if (!code->is_settled && spilled > tolerated && spilled <= MOST_CURABLE_SPILL &&
            *occupancy && !code->kernel->hints.occupancy) {
            code->spilled_occupancy = *occupancy;
            *occupancy = *occupancy == 3 ? 2 : *occupancy / 2;
            lowered = true;
        }
        code->is_settled = true;
    }
    return lowered;
}

static void restore_occupancy(pipeline_code *code) {
    if (code->spilled_occupancy)
        code->launch->code->hints.occupancy = code->spilled_occupancy;
    code->spilled_occupancy = 0;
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
    VECTOR_EACH (function, retry->functions)
        restore_occupancy(pipeline_find_code(self, *function));
}

typedef struct {
    pipeline *stages;
    bool must_restart;
} attempt;

static bool launches(const ir_variant *variant, const ir_function *function) {
    VECTOR_EACH (launch, variant->launches)
        if (launch->code == function)
            return true;
    return false;
}

static void drop_unused_code(pipeline *self) {
    int kept = 0;
    VECTOR_EACH (code, self->code) {
        bool is_used = false;
        VECTOR_EACH (variant, (*code)->plan->variants)
            is_used |= launches(variant, (*code)->launch->code);
        if (is_used)
            self->code.items[kept++] = *code;
    }
    self->code.count = kept;
}

static bool drop_variants(void *user, ir_function *function, const char *ending) {
    attempt *self = user;
    const pipeline_code *code = pipeline_find_code(self->stages, function);
    ir_plan *plan = code->plan;
    if (launches(&plan->variants.items[plan->variants.count - 1], function))
        return false;
    int kept = 0;
    VECTOR_EACH (variant, plan->variants) {
        if (launches(variant, function))
            driver_warn("tileiras %s on variant '%s' of kernel '%s' for sm_%d, so it is left out; "
                        "its launches take a slower variant",
                        ending, variant->name, code->kernel->name, code->architecture);
        else
            plan->variants.items[kept++] = *variant;
    }
    plan->variants.count = kept;
    drop_unused_code(self->stages);
    return self->must_restart = true;
}

static bool give_up_retry(void *user, ir_function *function, const char *ending) {
    attempt *self = user;
    pipeline_code *code = pipeline_find_code(self->stages, function);
    if (!code->spilled_occupancy)
        return false;
    driver_warn("tileiras %s on '%s' for sm_%d at a lower occupancy, so it keeps its spills",
                ending, function->name, code->architecture);
    restore_occupancy(code);
    return self->must_restart = true;
}

static driver_status run_jobs(attempt *self, job_list *jobs, tileiras_rescuer *rescue) {
    self->must_restart = false;
    return tileiras_run(self->stages->memory, &self->stages->options.tileiras, jobs->items,
                        jobs->count, rescue, self);
}

driver_status pipeline_assemble(pipeline *self, pipeline_assembly kind) {
    if (self->options.simulator_only)
        return DRIVER_OK;
    job_list jobs = {0}, retries = {0};
    attempt current = {.stages = self};
    do {
        jobs.count = 0;
        for (int i = 0; i < self->options.architecture_count; i++)
            add_jobs(self, kind, self->options.architectures[i], &jobs);
        DRIVER_TRY(run_jobs(&current, &jobs, drop_variants));
    } while (current.must_restart);
    VECTOR_EACH (job, jobs) {
        adopt(self, job);
        if (lower_occupancies(self, job))
            VECTOR_PUSH(self->memory, &retries, *job);
    }
    do
        DRIVER_TRY(run_jobs(&current, &retries, give_up_retry));
    while (current.must_restart);
    VECTOR_EACH (retry, retries)
        keep_better(self, retry);
    return DRIVER_OK;
}
