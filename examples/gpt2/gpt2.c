// Greedy generation with GPT-2. Tokens stay on the device, so the host only ever queues launches.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "layers.h"
#include "model.h"

static const char usage[] = "usage: gpt2 [-n COUNT] [-l FILE] FOLDER TOKEN...\n"
                            "Prints the COUNT token ids (default 16) that follow the given ones.\n"
                            "-l saves the last step's logits, as raw floats.";

typedef struct {
    model gpt;
    int length; // of the prompt and all that is generated
    int32_t *tokens;
    float *stream; // the residual stream: a row at the start, and after each half of a layer
    float *cache;  // by layer and position: queries, keys and values
    float *logits, *no_bias;
} decoder;

// Runs the token at `position` through the layers, and gives the last row of the stream.
static const float *run_layers(const decoder *self, int position) {
    const model *gpt = &self->gpt;
    int64_t width = gpt->width;
    float *x = self->stream;
    check(ctile_memset(NULL, x + width, 0, 2 * width * gpt->layer_count * sizeof *x));
    check(embed_launch(NULL, x, gpt->token_table, self->tokens + position, 1, width,
                       gpt->vocabulary));
    check(add_position_launch(NULL, x, gpt->position_table + position * width, 1, width));
    for (int i = 0; i < gpt->layer_count; i++, x += 2 * width) {
        const layer *at = &gpt->layers[i];
        float *cache = self->cache + 3 * width * self->length * i, *middle = x + width;
        check(project_launch(NULL, cache + 3 * width * position, x, at->attention_norm.weight,
                             at->attention_norm.bias, at->qkv.weight, at->qkv.bias, gpt->epsilon,
                             3 * width, width));
        check(attend_launch(NULL, middle, x, cache, at->attention_out.weight,
                            at->attention_out.bias, 0.125F /* 1 / sqrt(HEAD_WIDTH) */, width,
                            position + 1, gpt->heads));
        check(feed_forward_launch(NULL, middle + width, middle, at->hidden_norm.weight,
                                  at->hidden_norm.bias, at->up.weight, at->up.bias, at->down.weight,
                                  at->down.bias, gpt->epsilon, width, gpt->hidden_width));
    }
    return x;
}

static void generate_token(const decoder *self, int position) {
    const model *gpt = &self->gpt;
    const float *x = run_layers(self, position - 1);
    check(project_launch(NULL, self->logits, x, gpt->final_norm.weight, gpt->final_norm.bias,
                         gpt->token_table, self->no_bias, gpt->epsilon, gpt->vocabulary,
                         gpt->width));
    check(pick_launch(NULL, self->tokens + position, self->logits, 1, gpt->vocabulary));
}

static double seconds_when_idle(void) {
    struct timespec now;
    check(ctile_sync(NULL));
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// The time leaves out the prompt and the first new token, which loads the last kernels.
static void generate(const decoder *self, int prompt_length) {
    for (int position = 0; position < prompt_length - 1; position++)
        run_layers(self, position);
    generate_token(self, prompt_length);
    double start = seconds_when_idle();
    for (int position = prompt_length + 1; position < self->length; position++)
        generate_token(self, position);
    int timed = self->length - prompt_length - 1;
    if (timed)
        fprintf(stderr, "%.1f us a token, on the %s\n", 1e6 * (seconds_when_idle() - start) / timed,
                ctile_device_name());
}

static int parse_number(const char *what, const char *text, int least, int most) {
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        errx(2, "%s must be from %d to %d, not '%s'", what, least, most, text);
    return (int)number;
}

static void save_logits(const decoder *self, const char *path) {
    size_t size = self->gpt.vocabulary * sizeof(float);
    float *logits = malloc(size);
    FILE *file = logits ? fopen(path, "wb") : NULL;
    if (file)
        check(ctile_download(logits, self->logits, size));
    if (!file || fwrite(logits, size, 1, file) != 1 || fclose(file) != 0)
        err(1, "cannot write %s", path);
    free(logits);
}

int main(int argc, char **argv) {
    const char *count = "16", *logits_path = NULL;
    for (int option; (option = getopt(argc, argv, "n:l:")) != -1;) {
        if (option == '?')
            errx(2, "%s", usage);
        *(option == 'n' ? &count : &logits_path) = optarg;
    }
    int prompt_length = argc - optind - 1;
    if (prompt_length < 1)
        errx(2, "%s", usage);

    static decoder self;
    const model *gpt = &self.gpt;
    self.gpt = model_load(argv[optind]);
    if (prompt_length >= gpt->positions)
        errx(2, "the prompt must have fewer than %d tokens", gpt->positions);
    self.length = prompt_length + parse_number("COUNT", count, 1, gpt->positions - prompt_length);
    self.tokens = allocate(self.length);
    self.stream = allocate((size_t)(2 * gpt->layer_count + 1) * gpt->width);
    self.cache = allocate((size_t)gpt->layer_count * self.length * 3 * gpt->width);
    self.logits = allocate(gpt->vocabulary);
    self.no_bias = allocate(gpt->vocabulary);
    for (int i = 0; i < prompt_length; i++) {
        int32_t token = parse_number("a token", argv[optind + 1 + i], 0, gpt->vocabulary - 1);
        check(ctile_upload(self.tokens + i, &token, sizeof token));
    }

    generate(&self, prompt_length);
    for (int position = prompt_length; position < self.length; position++) {
        int32_t token;
        check(ctile_download(&token, self.tokens + position, sizeof token));
        printf("%d%c", token, position + 1 < self.length ? ' ' : '\n');
    }
    if (logits_path)
        save_logits(&self, logits_path);
    if (fflush(stdout) != 0)
        err(1, "cannot write the tokens");
    return 0;
}
