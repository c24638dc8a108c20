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

// The offsets, the lengths of lines and the areas of planes count elements of `bytes` each.
#define BOX_COPIES(to_space, from_space)                                                                              \
  BUILTIN event_t async_work_group_copy_3D3D(                                                                         \
      to_space void *to, size_t to_offset, const from_space void *from, size_t from_offset, size_t bytes,             \
      size_t width, size_t lines, size_t planes, size_t from_line, size_t from_plane, size_t to_line,                 \
      size_t to_plane, event_t event) {                                                                               \
    for (size_t z = 0; z < planes; z++)                                                                               \
      for (size_t y = 0; y < lines; y++)                                                                              \
        async_work_group_copy((to_space char *)to + (to_offset + z * to_plane + y * to_line) * bytes,                 \
                              (const from_space char *)from + (from_offset + z * from_plane + y * from_line) * bytes, \
                              width * bytes, event);                                                                  \
    return event;                                                                                                     \
  }                                                                                                                   \
  BUILTIN event_t async_work_group_copy_2D2D(                                                                         \
      to_space void *to, size_t to_offset, const from_space void *from, size_t from_offset, size_t bytes,             \
      size_t width, size_t lines, size_t from_line, size_t to_line, event_t event) {                                  \
    return async_work_group_copy_3D3D(to, to_offset, from, from_offset, bytes, width, lines, 1, from_line, 0,         \
                                      to_line, 0, event);                                                             \
  }
BOX_COPIES(local, global)
BOX_COPIES(global, local)

BUILTIN void async_work_group_copy_fence(cl_mem_fence_flags flags) { __syncthreads(); }
BUILTIN void wait_group_events(int count, event_t *events) { __syncthreads(); }
