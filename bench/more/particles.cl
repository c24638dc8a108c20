typedef struct {
    float4 position; /* w is the time left to live. */
    float4 velocity; /* w is the drag. */
} Particle;

__kernel void advance(__global Particle *particles, int n, float dt) {
    const int i = get_global_id(0);
    if (i >= n) return;
    Particle p = particles[i];
    const float inverse = rsqrt(dot(p.position.xyz, p.position.xyz) + 0.5f);
    const float pull = dt * inverse * inverse * inverse, kept = 1.0f - p.velocity.w * dt;
    p.velocity.xyz = p.velocity.xyz * kept - p.position.xyz * pull;
    p.position.xyz += p.velocity.xyz * dt;
    p.position.w = p.position.w < dt ? 1.0f : p.position.w - dt;
    particles[i] = p;
}
