#define POINTS 512
#define HALF (POINTS / 2)
#define PI 3.14159265358979f

/* Stockham's radix-2 FFT. Each work-item does one butterfly a stage. */
__kernel void fft(__global const float2 *signals, __global float2 *spectra) {
    __local float2 data[POINTS];
    const int tid = get_local_id(0);
    const int base = get_group_id(0) * POINTS;
    float2 a = signals[base + tid], b = signals[base + tid + HALF];
    for (int span = 1; span < POINTS; span *= 2) {
        const int k = tid & (span - 1);
        float c;
        const float s = sincos(-PI * k / span, &c);
        const float2 turned = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
        data[2 * tid - k] = a + turned;
        data[2 * tid - k + span] = a - turned;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = data[tid];
        b = data[tid + HALF];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    spectra[base + tid] = a;
    spectra[base + tid + HALF] = b;
}
