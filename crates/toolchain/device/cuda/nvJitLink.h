/* nvJitLink, which joins pieces of device code while a program runs. Here each piece is PTX, and so is the result. */
#ifndef nvJitLink_INCLUDED
#define nvJitLink_INCLUDED

#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  NVJITLINK_SUCCESS = 0,
  NVJITLINK_ERROR_UNRECOGNIZED_OPTION = 1,
  NVJITLINK_ERROR_MISSING_ARCH = 2,
  NVJITLINK_ERROR_INVALID_INPUT = 3,
  NVJITLINK_ERROR_PTX_COMPILE = 4,
  NVJITLINK_ERROR_NVVM_COMPILE = 5,
  NVJITLINK_ERROR_INTERNAL = 6
} nvJitLinkResult;

typedef enum {
  NVJITLINK_INPUT_NONE = 0,
  NVJITLINK_INPUT_CUBIN = 1,
  NVJITLINK_INPUT_PTX = 2,
  NVJITLINK_INPUT_LTOIR = 3,
  NVJITLINK_INPUT_FATBIN = 4,
  NVJITLINK_INPUT_OBJECT = 5,
  NVJITLINK_INPUT_LIBRARY = 6,
  NVJITLINK_INPUT_ANY = 10
} nvJitLinkInputType;

typedef struct nvJitLink *nvJitLinkHandle;

nvJitLinkResult nvJitLinkVersion(unsigned *major, unsigned *minor);
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle *link, uint32_t optionCount, const char **options);
nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle *link);
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void *data, size_t size,
                                 const char *name);
nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle link, nvJitLinkInputType type, const char *path);
nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle link);
nvJitLinkResult nvJitLinkGetLinkedCubinSize(nvJitLinkHandle link, size_t *size);
nvJitLinkResult nvJitLinkGetLinkedCubin(nvJitLinkHandle link, void *cubin);
nvJitLinkResult nvJitLinkGetLinkedPtxSize(nvJitLinkHandle link, size_t *size);
nvJitLinkResult nvJitLinkGetLinkedPtx(nvJitLinkHandle link, char *ptx);
nvJitLinkResult nvJitLinkGetErrorLogSize(nvJitLinkHandle link, size_t *size);
nvJitLinkResult nvJitLinkGetErrorLog(nvJitLinkHandle link, char *log);
nvJitLinkResult nvJitLinkGetInfoLogSize(nvJitLinkHandle link, size_t *size);
nvJitLinkResult nvJitLinkGetInfoLog(nvJitLinkHandle link, char *log);

#ifdef __cplusplus
}
#endif

#endif
