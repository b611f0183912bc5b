// Captures a launch in a CUDA graph. With odd sizes the fastest variant copies its inputs to
// aligned scratch, which under capture must come from a workspace; without one, another variant
// runs.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <vector>

#include "../check.hpp"
#include "product.h"

constexpr int SIZE = 2047;

struct Problem {
    cudaStream_t stream;
    __half *a, *b;
    float *c;
};

static void fill(__half *device, float value) {
    std::vector<__half> values(SIZE * SIZE, __float2half(value));
    CHECK(ctile_upload(device, values.data(), values.size() * sizeof(__half)));
}

static cudaGraphExec_t capture(const Problem &p) {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(p.stream, cudaStreamCaptureModeGlobal));
    CHECK(product_launch(p.stream, p.c, p.a, p.b, SIZE, SIZE, SIZE));
    CHECK(cudaStreamEndCapture(p.stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    CHECK(cudaGraphDestroy(graph));
    return runnable;
}

// Each replay sees the inputs as they are then.
static int capture_and_replay(const Problem &p, const char *label) {
    cudaGraphExec_t runnable = capture(p);
    std::vector<float> c(SIZE * SIZE);
    int wrong = 0;
    for (float value : {1.0F, 2.0F, 3.0F}) {
        fill(p.a, value);
        CHECK(cudaGraphLaunch(runnable, p.stream));
        CHECK(cudaStreamSynchronize(p.stream));
        CHECK(ctile_download(c.data(), p.c, c.size() * sizeof(float)));
        for (float element : c)
            wrong += element != 0.5F * value * SIZE;
    }
    std::printf("%s, the graph holds variant '%s': %d wrong values\n", label, ctile_last_variant(),
                wrong);
    CHECK(cudaGraphExecDestroy(runnable));
    return wrong;
}

int main() {
    Problem p;
    CHECK(cudaStreamCreate(&p.stream));
    CHECK(cudaMalloc(&p.a, SIZE * SIZE * sizeof(__half)));
    CHECK(cudaMalloc(&p.b, SIZE * SIZE * sizeof(__half)));
    CHECK(cudaMalloc(&p.c, SIZE * SIZE * sizeof(float)));
    fill(p.b, 0.5F);
    int wrong = capture_and_replay(p, "With no workspace");

    void *workspace;
    size_t bytes = 32 << 20; // a padded copy of each input
    CHECK(cudaMalloc(&workspace, bytes));
    CHECK(ctile_set_workspace(p.stream, workspace, bytes));
    wrong += capture_and_replay(p, "With a workspace");
    CHECK(ctile_set_workspace(p.stream, nullptr, 0));
    return wrong != 0;
}
