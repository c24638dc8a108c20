/* NVTX: marks, ranges and names for NVIDIA's profilers. As when none is attached, they do nothing. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st *nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st *nvtxStringHandle_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
  NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII, NVTX_MESSAGE_TYPE_UNICODE, NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
  NVTX_PAYLOAD_UNKNOWN, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, NVTX_PAYLOAD_TYPE_INT64, NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, NVTX_PAYLOAD_TYPE_INT32, NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union { const char *ascii; const wchar_t *unicode; nvtxStringHandle_t registered; } nvtxMessageValue_t;

typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union { uint64_t ullValue; int64_t llValue; double dValue; uint32_t uiValue; int32_t iValue; float fValue; } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#define __WL_ACTION(name, parameters) static __inline__ void nvtx##name parameters {}
#define __WL_QUERY(R, name, parameters, answer) static __inline__ R nvtx##name parameters { return answer; }
/* The functions that take text, in one of its two widths. */
#define __WL_WITH_TEXT(width, Text)                                                          \
  __WL_ACTION(Mark##width, (Text text))                                                      \
  __WL_QUERY(nvtxRangeId_t, RangeStart##width, (Text text), 0)                               \
  __WL_QUERY(int, RangePush##width, (Text text), NVTX_NO_PUSH_POP_TRACKING)                  \
  __WL_QUERY(nvtxDomainHandle_t, DomainCreate##width, (Text text), 0)                        \
  __WL_QUERY(nvtxStringHandle_t, DomainRegisterString##width, (nvtxDomainHandle_t domain, Text text), 0) \
  __WL_ACTION(DomainNameCategory##width, (nvtxDomainHandle_t domain, uint32_t category, Text text)) \
  __WL_ACTION(NameCategory##width, (uint32_t category, Text text))                           \
  __WL_ACTION(NameOsThread##width, (uint32_t thread, Text text))                             \
  __WL_ACTION(NameCudaDevice##width, (int device, Text text))                                \
  __WL_ACTION(NameCudaStream##width, (const void *stream, Text text))                        \
  __WL_ACTION(NameCudaEvent##width, (const void *event, Text text))                          \
  __WL_ACTION(NameCuDevice##width, (int device, Text text))                                  \
  __WL_ACTION(NameCuContext##width, (const void *context, Text text))                        \
  __WL_ACTION(NameCuStream##width, (const void *stream, Text text))                          \
  __WL_ACTION(NameCuEvent##width, (const void *event, Text text))
__WL_WITH_TEXT(A, const char *)
__WL_WITH_TEXT(W, const wchar_t *)
__WL_ACTION(MarkEx, (const nvtxEventAttributes_t *event))
__WL_QUERY(nvtxRangeId_t, RangeStartEx, (const nvtxEventAttributes_t *event), 0)
__WL_QUERY(int, RangePushEx, (const nvtxEventAttributes_t *event), NVTX_NO_PUSH_POP_TRACKING)
__WL_ACTION(RangeEnd, (nvtxRangeId_t range))
__WL_QUERY(int, RangePop, (void), NVTX_NO_PUSH_POP_TRACKING)
__WL_ACTION(DomainMarkEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event))
__WL_QUERY(nvtxRangeId_t, DomainRangeStartEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), 0)
__WL_QUERY(int, DomainRangePushEx, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event), NVTX_NO_PUSH_POP_TRACKING)
__WL_ACTION(DomainRangeEnd, (nvtxDomainHandle_t domain, nvtxRangeId_t range))
__WL_QUERY(int, DomainRangePop, (nvtxDomainHandle_t domain), NVTX_NO_PUSH_POP_TRACKING)
__WL_ACTION(DomainDestroy, (nvtxDomainHandle_t domain))
#undef __WL_WITH_TEXT
#undef __WL_QUERY
#undef __WL_ACTION

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxNameCudaEvent nvtxNameCudaEventA

#endif
