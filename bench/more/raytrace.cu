#include "cuda.cuh"

struct Sphere {
    float x, y, z, radius, albedo, mirror;
};

struct Ray {
    float3 origin, direction;
};

struct Hit {
    float distance;
    int sphere;
};

__device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__device__ float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
__device__ float3 operator*(float s, float3 a) { return make_float3(s * a.x, s * a.y, s * a.z); }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 normalize(float3 a) { return rsqrtf(dot(a, a)) * a; }

__device__ Hit first_hit(Ray ray, const Sphere *spheres, int count) {
    Hit hit = {INFINITY, -1};
    for (int i = 0; i < count; i++) {
        const Sphere s = spheres[i];
        const float3 offset = make_float3(s.x, s.y, s.z) - ray.origin;
        const float along = dot(offset, ray.direction);
        const float inside = along * along - dot(offset, offset) + s.radius * s.radius;
        if (inside <= 0.0f) continue;
        const float t = along - sqrtf(inside);
        if (t > 0.01f && t < hit.distance) {
            hit.distance = t;
            hit.sphere = i;
        }
    }
    return hit;
}

__global__ void render(const Sphere *spheres, float *image, int count, int width, int height, int bounces) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float3 light = make_float3(0.48f, 0.8f, -0.36f);
    const float3 pixel = make_float3((x - 0.5f * width) / height, (0.5f * height - y) / height, 1.0f);
    Ray ray = {make_float3(0.0f, 0.0f, 0.0f), normalize(pixel)};

    float brightness = 0.0f, weight = 1.0f;
    for (int bounce = 0; bounce < bounces && weight > 0.0f; bounce++) {
        const Hit hit = first_hit(ray, spheres, count);
        if (hit.sphere < 0) {
            brightness += weight * (0.5f + 0.3f * ray.direction.y);
            break;
        }
        const Sphere s = spheres[hit.sphere];
        ray.origin = ray.origin + hit.distance * ray.direction;
        const float3 normal = normalize(ray.origin - make_float3(s.x, s.y, s.z));
        const Ray shadow = {ray.origin, light};
        float lit = dot(normal, light);
        if (lit <= 0.0f || first_hit(shadow, spheres, count).sphere >= 0) lit = 0.0f;
        brightness += weight * (1.0f - s.mirror) * s.albedo * (0.1f + 0.9f * lit);
        weight *= s.mirror;
        ray.direction = ray.direction - 2.0f * dot(ray.direction, normal) * normal;
    }
    image[y * width + x] = brightness;
}

EXPORTS(EXPORT(render))
