/* A ray tracer of spheres with shadows and reflections: structs, helper functions and divergent loops. */
#include "bench.h"

enum { SPHERES = 20, BOUNCES = 3 };

typedef struct { float centre[3], radius, albedo, mirror; } Sphere;
typedef struct { double origin[3], direction[3]; } Ray;

static const double light[3] = {0.48, 0.8, -0.36};
static int width, height;
static Sphere spheres[SPHERES];
static float *want;
static Buffer d_spheres, d_image;

static double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static const Sphere *first_hit(const Ray *ray, double *distance) {
    const Sphere *hit = NULL;
    *distance = INFINITY;
    for (const Sphere *s = spheres; s < spheres + SPHERES; s++) {
        double offset[3];
        for (int axis = 0; axis < 3; axis++) offset[axis] = s->centre[axis] - ray->origin[axis];
        const double along = dot(offset, ray->direction);
        const double inside = along * along - dot(offset, offset) + (double)s->radius * s->radius;
        if (inside <= 0) continue;
        const double t = along - sqrt(inside);
        if (t > 0.01 && t < *distance) *distance = t, hit = s;
    }
    return hit;
}

static double trace(Ray ray) {
    double brightness = 0, weight = 1, distance, normal[3];
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        const Sphere *s = first_hit(&ray, &distance);
        if (!s) return brightness + weight * (0.5 + 0.3 * ray.direction[1]);
        Ray shadow;
        for (int axis = 0; axis < 3; axis++) {
            shadow.origin[axis] = ray.origin[axis] += distance * ray.direction[axis];
            shadow.direction[axis] = light[axis];
            normal[axis] = (ray.origin[axis] - s->centre[axis]) / s->radius;
        }
        const double lit = dot(normal, light) > 0 && !first_hit(&shadow, &distance) ? dot(normal, light) : 0;
        brightness += weight * (1 - s->mirror) * s->albedo * (0.1 + 0.9 * lit);
        weight *= s->mirror;
        const double facing = dot(ray.direction, normal);
        for (int axis = 0; axis < 3; axis++) ray.direction[axis] -= 2 * facing * normal[axis];
    }
    return brightness;
}

void setup(void) {
    width = pick(900, 90, 7000);
    height = pick(500, 50, 4000);
    for (int i = 0; i < SPHERES; i++) {
        const float *r = random_floats(5, 0, 1);
        spheres[i] = (Sphere){{2 * (i % 5) - 4.5f + r[0], 1.4f * (i / 5) - 2.5f + r[1], 5 + 3 * r[2]},
                              0.5f + 0.5f * r[3], 0.4f + 0.6f * r[4], i % 3 * 0.3f};
    }
    want = NEW(float, width * height);
    for (int i = 0; i < width * height; i++) {
        const double x = (i % width - 0.5 * width) / height, y = (0.5 * height - i / width) / height;
        const double length = sqrt(x * x + y * y + 1);
        want[i] = trace((Ray){{0, 0, 0}, {x / length, y / length, 1 / length}});
    }
    d_spheres = input(spheres, sizeof spheres);
    d_image = output(width * height * sizeof(float));
}

void run(void) {
    LAUNCH("render", D2(width, height), D2(8, 8), MEM(d_spheres), MEM(d_image), INT(SPHERES), INT(width), INT(height),
           INT(BOUNCES));
}

/* Rounding decides what a grazing ray hits, so one pixel in a thousand may hold any valid brightness. */
void check(void) {
    const int pixels = width * height;
    float *got = NEW(float, pixels);
    download(got, d_image, pixels * sizeof *got);
    int different = 0;
    for (int i = 0; i < pixels; i++) {
        if (!(got[i] >= 0 && got[i] <= 1.001f)) wrong("pixel %d is %.9g, not %.9g", i, got[i], want[i]);
        different += fabsf(got[i] - want[i]) > 2e-3f;
    }
    if (different > pixels / 1000) wrong("%d of %d pixels differ", different, pixels);
    free(got);
}
