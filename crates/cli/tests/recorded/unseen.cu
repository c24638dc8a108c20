// Ten kernels that played no part in making the profiler's model. unseen.json has what an H100 counted for them.
#include <cuda_runtime.h>
#include <vector>

// A five-point stencil on rows that are no multiple of a sector.
__global__ void heat(const float *in, float *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
    int at = y * width + x;
    out[at] = in[at] + 0.1f * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
}

// A filter through a tile with a halo.
__global__ void blur(const float *in, float *out) {
    __shared__ float tile[128 + 6];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    tile[t] = in[i];
    if (t < 6) tile[128 + t] = in[i + 128];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 7; k++) sum += tile[t + k];
    out[i] = sum / 7;
}

// Each thread makes a 4x4 piece of the product.
__global__ void blocked_product(const float *a, const float *b, float *c, int n) {
    __shared__ float left[8][64], right[8][64];
    int tx = threadIdx.x, ty = threadIdx.y, t = ty * 16 + tx;
    float sum[4][4] = {};
    for (int base = 0; base < n; base += 8) {
        for (int e = t; e < 512; e += 256) {
            left[e % 8][e / 8] = a[(blockIdx.y * 64 + e / 8) * n + base + e % 8];
            right[e / 64][e % 64] = b[(base + e / 64) * n + blockIdx.x * 64 + e % 64];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += left[k][ty * 4 + i] * right[k][tx * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(blockIdx.y * 64 + ty * 4 + i) * n + blockIdx.x * 64 + tx * 4 + j] = sum[i][j];
}

// Bodies attract one another, a tile at a time.
__global__ void attract(const float4 *bodies, float *force, int count) {
    __shared__ float4 tile[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    float4 own = bodies[i];
    float sum = 0;
    for (int base = 0; base < count; base += 64) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 64; k++) {
            float dx = tile[k].x - own.x, dy = tile[k].y - own.y, dz = tile[k].z - own.z;
            sum += own.w * tile[k].w / (dx * dx + dy * dy + dz * dz + 1);
        }
        __syncthreads();
    }
    force[i] = sum;
}

// The up-sweep and down-sweep of a work-efficient scan.
__global__ void tree_scan(const int *in, int *out) {
    __shared__ int sums[256];
    int t = threadIdx.x, first = blockIdx.x * 256 + 2 * t, step = 1;
    sums[2 * t] = in[first];
    sums[2 * t + 1] = in[first + 1];
    for (int workers = 128; workers > 0; workers /= 2, step *= 2) {
        __syncthreads();
        if (t < workers) sums[step * (2 * t + 2) - 1] += sums[step * (2 * t + 1) - 1];
    }
    if (t == 0) sums[255] = 0;
    for (int workers = 1; workers < 256; workers *= 2) {
        step /= 2;
        __syncthreads();
        if (t < workers) {
            int low = step * (2 * t + 1) - 1, high = low + step, kept = sums[low];
            sums[low] = sums[high];
            sums[high] += kept;
        }
    }
    __syncthreads();
    out[first] = sums[2 * t];
    out[first + 1] = sums[2 * t + 1];
}

// A bitonic sort of each block's keys, whose stores depend on the data.
__global__ void sort_block(const int *in, int *out) {
    extern __shared__ int keys[];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    keys[t] = in[i];
    __syncthreads();
    for (unsigned run = 2; run <= blockDim.x; run *= 2)
        for (unsigned reach = run / 2; reach > 0; reach /= 2) {
            unsigned other = t ^ reach;
            if (other > t) {
                int low = keys[t], high = keys[other];
                if ((low > high) == ((t & run) == 0)) keys[t] = high, keys[other] = low;
            }
            __syncthreads();
        }
    out[i] = keys[t];
}

// A sparse product with one thread for each row, and rows of unequal length.
__global__ void sparse_rows(const int *starts, const int *columns, const double *x, double *y) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int e = starts[row], end = starts[row + 1]; e < end; e++) sum += x[columns[e]];
    y[row] = sum;
}

// Three bytes in, one out, through a table in shared memory.
__global__ void to_grey(const unsigned char *rgb, const unsigned char *curve, unsigned char *grey) {
    __shared__ unsigned char table[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    table[threadIdx.x] = curve[threadIdx.x];
    __syncthreads();
    grey[i] = table[(rgb[3 * i] + 2 * rgb[3 * i + 1] + rgb[3 * i + 2]) / 4];
}

// Doubles, with the vector in shared memory and a warp's shuffles for the last step.
__global__ void matrix_vector(const double *matrix, const double *x, double *y) {
    __shared__ double kept[128];
    int t = threadIdx.x, lane = t % 32, row = blockIdx.x * 4 + t / 32;
    kept[t] = x[t];
    __syncthreads();
    double sum = 0;
    for (int k = 0; k < 4; k++) sum += matrix[row * 128 + 4 * lane + k] * kept[4 * lane + k];
    for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_down_sync(~0u, sum, reach);
    if (lane == 0) y[row] = sum;
}

// The nearest of 12 centres in three dimensions.
__global__ void nearest(const float *points, const float *centres, int *labels, int count) {
    __shared__ float kept[12][3];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x < 36) kept[threadIdx.x / 3][threadIdx.x % 3] = centres[threadIdx.x];
    __syncthreads();
    if (i >= count) return;
    float x = points[i], y = points[count + i], z = points[2 * count + i], best = 1e30f;
    int label = 0;
    for (int c = 0; c < 12; c++) {
        float dx = x - kept[c][0], dy = y - kept[c][1], dz = z - kept[c][2], distance = dx * dx + dy * dy + dz * dz;
        if (distance < best) best = distance, label = c;
    }
    labels[i] = label;
}

const int N = 1 << 14;

template <typename T, typename F> T *array(F value) {
    std::vector<T> host(N);
    for (int i = 0; i < N; i++) host[i] = (T)value(i);
    T *device;
    cudaMalloc(&device, N * sizeof(T));
    cudaMemcpy(device, host.data(), N * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

unsigned scattered(unsigned i) { return i * 2654435761u >> 22; }
int row_start(int row) { return 6 * row + row * row % 5; }

int main() {
    float *floats = array<float>(scattered), *float_out = array<float>(scattered);
    double *doubles = array<double>(scattered), *double_out = array<double>(scattered);
    int *ints = array<int>(scattered), *int_out = array<int>(scattered), *starts = array<int>(row_start);
    unsigned char *bytes = array<unsigned char>(scattered), *byte_out = array<unsigned char>(scattered);

    heat<<<dim3(4, 7), dim3(32, 8)>>>(floats, float_out, 101, 50);
    blur<<<8, 128>>>(floats, float_out);
    blocked_product<<<dim3(2, 2), dim3(16, 16)>>>(floats, floats, float_out, 128);
    attract<<<4, 64>>>((float4 *)floats, float_out, 256);
    tree_scan<<<4, 128>>>(ints, int_out);
    sort_block<<<4, 128, 128 * sizeof(int)>>>(ints, int_out);
    sparse_rows<<<4, 128>>>(starts, ints, doubles, double_out);
    to_grey<<<8, 256>>>(bytes, bytes + 8192, byte_out);
    matrix_vector<<<8, 128>>>(doubles, doubles, double_out);
    nearest<<<8, 128>>>(floats, floats + 4096, int_out, 1000);
    return cudaDeviceSynchronize();
}
