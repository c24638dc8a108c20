/* Breadth-first search of a random graph, one launch a level, with the frontier in a queue. */
#include "bench.h"

enum { MAX_DEGREE = 12, MAX_LEVELS = 64 };

static int nodes, levels, frontier_size[MAX_LEVELS], *want;
static Buffer d_first_edge, d_targets, d_depths, d_sizes, d_frontier[2];

/* Also notes each frontier's size, which a real program would read back between launches. */
static void search(const int *first_edge, const int *targets) {
    int *queue = NEW(int, nodes);
    for (int head = 0, tail = 1; head < tail; head++) {
        const int node = queue[head];
        levels = want[node] + 1;
        frontier_size[want[node]]++;
        for (int edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
            if (want[targets[edge]] >= 0) continue;
            want[targets[edge]] = levels;
            queue[tail++] = targets[edge];
        }
    }
}

void setup(void) {
    nodes = pick(300000, 2000, 20000000);
    const size_t bytes = nodes * sizeof(int);
    int *first_edge = NEW(int, nodes + 1), *depths = NEW(int, nodes);
    for (int i = 0; i < nodes; i++) first_edge[i + 1] = first_edge[i] + 2 + random_u32() % (MAX_DEGREE - 1);
    const int edges = first_edge[nodes];
    int *targets = NEW(int, edges);
    for (int i = 0; i < edges; i++) targets[i] = random_u32() % nodes;
    for (int i = 1; i < nodes; i++) depths[i] = -1;
    want = memcpy(allocate(bytes), depths, bytes);
    search(first_edge, targets);
    d_first_edge = input(first_edge, bytes + sizeof(int));
    d_targets = input(targets, edges * sizeof(int));
    d_depths = inout(depths, bytes);
    d_sizes = inout(NEW(int, MAX_LEVELS), sizeof frontier_size);
    d_frontier[0] = inout(allocate(bytes), bytes); /* Starts with node 0. */
    d_frontier[1] = output(bytes);
}

void run(void) {
    for (int level = 0; level < levels; level++)
        LAUNCH("expand", D1(frontier_size[level]), D1(256), MEM(d_first_edge), MEM(d_targets), MEM(d_depths),
               MEM(d_frontier[level % 2]), MEM(d_frontier[1 - level % 2]), MEM(d_sizes), INT(frontier_size[level]),
               INT(level));
}

void check(void) {
    expect_ints(d_depths, want, nodes);
    expect_ints(d_sizes, frontier_size + 1, levels);
}
