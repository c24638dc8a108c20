#define GROUP 128

static float combine(bool maximum, float a, float b) { return maximum ? fmax(a, b) : a + b; }

/* Gives every work-item the maximum or the sum of the group's values. */
static float reduce(bool maximum, float value, __local float *partial) {
    const size_t tid = get_local_id(0);
    partial[tid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t stride = GROUP / 2; stride > 0; stride /= 2) {
        if (tid < stride) partial[tid] = combine(maximum, partial[tid], partial[tid + stride]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return partial[0];
}

__kernel void softmax(__global const float *logits, __global float *probabilities, int columns) {
    __local float maxima[GROUP], sums[GROUP];
    __global const float *in = logits + (size_t)get_group_id(0) * columns;
    __global float *out = probabilities + (size_t)get_group_id(0) * columns;

    float largest = -INFINITY;
    for (int i = get_local_id(0); i < columns; i += get_local_size(0)) largest = fmax(largest, in[i]);
    largest = reduce(true, largest, maxima);

    float sum = 0.0f;
    for (int i = get_local_id(0); i < columns; i += get_local_size(0)) sum += out[i] = exp(in[i] - largest);
    const float scale = 1.0f / reduce(false, sum, sums);

    for (int i = get_local_id(0); i < columns; i += get_local_size(0)) out[i] *= scale;
}
