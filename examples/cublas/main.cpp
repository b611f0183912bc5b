// A kernel finishes cuBLAS's product, on the CUDA runtime's stream and in its memory.
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <vector>

#include "../check.hpp"
#include "bias_relu.h"

constexpr int M = 300, N = 200, K = 100;

static float *to_device(const std::vector<float> &values, cudaStream_t stream) {
    float *pointer;
    size_t bytes = values.size() * sizeof(float);
    CHECK(cudaMallocAsync(&pointer, bytes, stream));
    CHECK(cudaMemcpyAsync(pointer, values.data(), bytes, cudaMemcpyHostToDevice, stream));
    return pointer;
}

static std::vector<float> small_integers(size_t count, int period) {
    std::vector<float> values(count);
    for (size_t i = 0; i < count; i++)
        values[i] = static_cast<float>(static_cast<int>(i % period) - period / 2);
    return values;
}

int main() {
    auto x = small_integers(M * K, 7), w = small_integers(K * N, 11), bias = small_integers(N, 5);
    std::vector<float> y(M * N);

    cudaStream_t stream;
    cublasHandle_t blas;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cublasCreate(&blas));
    CHECK(cublasSetStream(blas, stream));
    float *dx = to_device(x, stream), *dw = to_device(w, stream);
    float *dbias = to_device(bias, stream), *dy = to_device(y, stream);

    // cuBLAS is column-major, so it computes the transposed product. Nothing waits in between.
    const float one = 1, zero = 0;
    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &one, dw, N, dx, K, &zero, dy, N));
    CHECK(bias_relu_launch(stream, dy, dbias, M, N));
    CHECK(cudaMemcpyAsync(y.data(), dy, y.size() * sizeof(float), cudaMemcpyDeviceToHost, stream));
    for (float *pointer : {dx, dw, dbias, dy})
        CHECK(cudaFreeAsync(pointer, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cublasDestroy(blas));
    CHECK(cudaStreamDestroy(stream));

    int wrong = 0;
    for (int i = 0; i < M * N; i++) {
        float sum = bias[i % N];
        for (int k = 0; k < K; k++)
            sum += x[i / N * K + k] * w[k * N + i % N];
        wrong += y[i] != std::max(sum, 0.0F);
    }
    std::printf("relu(x * w + bias) with cuBLAS: %d wrong values\n", wrong);
    return wrong != 0;
}
