// Cooperative groups: grids, blocks, tiles and the threads of a warp that are active together.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#if defined(__cplusplus) && defined(__CUDA__)
#define __WL_MEMBER __attribute__((device, always_inline, nodebug))

#include "cooperative_groups/details/groups.h"
#include "cooperative_groups/details/warp_groups.h"
#include "cooperative_groups/details/large_tiles.h"
#include "cooperative_groups/details/partitions.h"
#endif

#endif
