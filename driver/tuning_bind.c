// Applies a tuning file's rules to a program, and finds those that have gone stale.
#include "driver/tuning.h"

static void override(int *hint, int value) {
    *hint = value ? value : *hint;
}

static void apply_hints(ir_hints *hints, const int *values) {
    override(&hints->worker_warps, values[TUNING_WORKER_WARPS]);
    override(&hints->occupancy, values[TUNING_OCCUPANCY]);
    override(&hints->ctas, values[TUNING_CTAS]);
    override(&hints->swizzle, values[TUNING_SWIZZLE]);
    override(&hints->latency, values[TUNING_LATENCY]);
    hints->no_tma |= values[TUNING_NO_TMA];
    hints->persistent |= values[TUNING_PERSISTENT];
    hints->reversed_axes |= values[TUNING_REVERSE];
}

sema_export *tuning_instantiate(sema_program *program, const sema_export *original,
                                const tuning_settings *settings, diagnostics *report) {
    sema_export *instance = sema_instantiate(program, original, settings->choices.items,
                                             settings->choices.count, report);
    for (int i = 0; instance && i < instance->alternatives.count; i++)
        apply_hints(&instance->alternatives.items[i]->hints, settings->hints);
    return instance;
}

#define STALE(report, rule, ...)                                                                   \
    (diagnostics_error(report, (rule)->span, "this rule is stale: " __VA_ARGS__), false)

static bool bind_ranges(tuning_rule *rule, const ir_signature *signature, diagnostics *report) {
    VECTOR_EACH (range, rule->ranges) {
        int extent = 0;
        while (extent < signature->extents.count &&
               strcmp(signature->extents.items[extent].name, range->extent) != 0)
            extent++;
        if (extent == signature->extents.count)
            return STALE(report, rule, "%s has no extent named '%.80s'", rule->kernel,
                         range->extent);
        VECTOR_PUSH(report->memory, &rule->alternative.guards,
                    (launch_guard){extent, range->low, range->high});
    }
    return true;
}

static const sema_tune_site *find_site(const sema_export *export, const char *name) {
    VECTOR_EACH (site, export->tune_sites)
        if (strcmp(site->name, name) == 0)
            return site;
    return NULL;
}

// Checks the choices whose sites the export has. With `is_final`, it must have them all.
static bool check_choices(const tuning_rule *rule, const sema_export *export, bool is_final,
                          diagnostics *report) {
    VECTOR_EACH (choice, rule->settings.choices) {
        const sema_tune_site *site = find_site(export, choice->site);
        if (!site && is_final)
            return STALE(report, rule, "%s has no tune(...) named '%.80s'", rule->kernel,
                         choice->site);
        bool is_offered = !site;
        for (int i = 0; site && i < site->candidates.count; i++)
            is_offered |= strcmp(site->candidates.items[i], choice->candidate) == 0;
        if (!is_offered)
            return STALE(report, rule, "the tune(...) of %s does not offer %.80s", site->name,
                         choice->candidate);
    }
    return true;
}

static bool check_axes(const tuning_rule *rule, diagnostics *report) {
    int rank = 0;
    VECTOR_EACH (kernel, rule->instance->alternatives) {
        int axes = ir_kernel_grid(*kernel)->operands.count;
        rank = axes > rank ? axes : rank;
    }
    return !(rule->settings.hints[TUNING_REVERSE] >> rank) ||
           STALE(report, rule, "it reverses an axis that the grid of %s lacks", rule->kernel);
}

static bool changes_nothing(const tuning_settings *settings, const sema_export *instance) {
    static const int none[TUNING_HINT_COUNT];
    VECTOR_EACH (site, instance->tune_sites)
        if (site->chosen)
            return false;
    return memcmp(settings->hints, none, sizeof none) == 0;
}

// Rules with equal settings share an instance, and so its code.
static bool bind_settings(tuning_rule *rule, sema_program *program, const sema_export *original,
                          map *instances, diagnostics *report) {
    arena *memory = report->memory;
    const char *key = arena_format(memory, "%s %s", rule->kernel,
                                   tuning_format_settings(memory, &rule->settings));
    void **instance = map_slot(memory, instances, key, strlen(key));
    if (!*instance)
        *instance = tuning_instantiate(program, original, &rule->settings,
                                       &(diagnostics){.memory = memory});
    rule->instance = *instance;
    if (!rule->instance) {
        if (!check_choices(rule, original, false, report))
            return false;
        tuning_instantiate(program, original, &rule->settings, report);
        return STALE(report, rule, "%s does not compile with its settings", rule->kernel);
    }
    if (!check_choices(rule, rule->instance, true, report) || !check_axes(rule, report))
        return false;
    if (changes_nothing(&rule->settings, rule->instance))
        rule->instance = original;
    return true;
}

driver_status tuning_bind(tuning_file *file, sema_program *program, const map *exports,
                          diagnostics *report) {
    map instances = {0};
    int stale = 0;
    VECTOR_EACH (rule, file->rules) {
        const sema_export *original = map_get(exports, rule->kernel, strlen(rule->kernel));
        bool holds = original ? bind_ranges(rule, original->signature, report) &&
                                    bind_settings(rule, program, original, &instances, report)
                              : STALE(report, rule, "'%s' exports no kernel named '%.80s'",
                                      program->files.items[0]->path, rule->kernel);
        if (holds)
            continue;
        diagnostics_hint(report, "delete the rule, and run ctile-tune again");
        if (++stale == DIAGNOSTICS_MAX_ERRORS)
            break;
    }
    return stale ? DRIVER_BAD_INPUT : DRIVER_OK;
}
