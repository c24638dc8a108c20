#include "cuda.cuh"

struct Particle {
    float4 position; /* w is the time left to live. */
    float4 velocity; /* w is the drag. */
};

__global__ void advance(Particle *particles, int n, float dt) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    Particle p = particles[i];
    const float4 at = p.position;
    const float inverse = rsqrtf(at.x * at.x + at.y * at.y + at.z * at.z + 0.5f);
    const float pull = dt * inverse * inverse * inverse, kept = 1.0f - p.velocity.w * dt;
    p.velocity.x = p.velocity.x * kept - at.x * pull;
    p.velocity.y = p.velocity.y * kept - at.y * pull;
    p.velocity.z = p.velocity.z * kept - at.z * pull;
    p.position.x += p.velocity.x * dt;
    p.position.y += p.velocity.y * dt;
    p.position.z += p.velocity.z * dt;
    p.position.w = p.position.w < dt ? 1.0f : p.position.w - dt;
    particles[i] = p;
}

EXPORTS(EXPORT(advance))
