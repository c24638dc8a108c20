// Copies by a whole work-group. Each work-item does its share at once, so waiting is a barrier.
#include "position.h"

// Three components are copied as four.
#define COPIED_
#define COPIED_2 2
#define COPIED_3 4
#define COPIED_4 4
#define COPIED_8 8
#define COPIED_16 16

#define COPY(V, Copied, to_space, from_space, to_stride, from_stride)                                            \
  BUILTIN event_t async_work_group_strided_copy(to_space V *to, const from_space V *from, size_t count,          \
                                                size_t stride, event_t event) {                                  \
    for (size_t i = local_linear_id(); i < count; i += local_linear_size())                                      \
      ((to_space Copied *)to)[i * to_stride] = ((const from_space Copied *)from)[i * from_stride];               \
    return event;                                                                                                \
  }                                                                                                              \
  BUILTIN event_t async_work_group_copy(to_space V *to, const from_space V *from, size_t count, event_t event) { \
    return async_work_group_strided_copy(to, from, count, 1, event);                                             \
  }

#define COPIES(N, T)                                        \
  COPY(T##N, JOIN(T, COPIED_##N), local, global, 1, stride) \
  COPY(T##N, JOIN(T, COPIED_##N), global, local, stride, 1) \
  BUILTIN void prefetch(const global T##N *p, size_t count) {}
#define COPIES_OF_TYPE(T, ...) EACH_WIDTH(COPIES, T)
EACH_TYPE(COPIES_OF_TYPE)

BUILTIN void wait_group_events(int count, event_t *events) { __syncthreads(); }
