// Kernels change a buffer and a texture of OpenGL, whose settings for pixels stay as they were.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <cuda_gl_interop.h>

#include "../programs/expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

__global__ void exchange(short *numbers, cudaSurfaceObject_t image) {
  const int x = threadIdx.x, y = threadIdx.y;
  const unsigned char texel = surf2Dread<unsigned char>(image, x, y);
  surf2Dwrite<unsigned char>(numbers[3 * y + x], image, x, y);
  numbers[3 * y + x] = texel;
}

int main() {
  const EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
  EXPECT(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
  EXPECT(eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, EGL_NO_CONFIG_KHR, nullptr, nullptr)));
  short numbers[] = {1, 2, 3, 4, 5, 6};
  // Rows are padded to four bytes.
  unsigned char texels[] = {11, 12, 13, 0, 14, 15, 16, 0};
  GLuint buffer, texture;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 3, 2, 0, GL_RED, GL_UNSIGNED_BYTE, texels);
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glBufferData(GL_PIXEL_UNPACK_BUFFER, sizeof numbers, numbers, GL_DYNAMIC_DRAW);

  cudaGraphicsResource_t resources[2];
  EXPECT(cudaGraphicsGLRegisterBuffer(resources, buffer + 1, 0) == cudaErrorInvalidResourceHandle);
  OK(cudaGraphicsGLRegisterBuffer(&resources[0], buffer, cudaGraphicsRegisterFlagsNone));
  OK(cudaGraphicsGLRegisterImage(&resources[1], texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore));
  short *mapped;
  size_t bytes;
  EXPECT(cudaGraphicsResourceGetMappedPointer((void **)&mapped, &bytes, resources[0]) == cudaErrorNotMapped);
  OK(cudaGraphicsMapResources(2, resources));
  EXPECT(cudaGraphicsMapResources(1, resources) == cudaErrorAlreadyMapped);
  OK(cudaGraphicsResourceGetMappedPointer((void **)&mapped, &bytes, resources[0]));
  cudaResourceDesc description = {cudaResourceTypeArray};
  cudaSurfaceObject_t image;
  OK(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, resources[1], 0, 0));
  OK(cudaCreateSurfaceObject(&image, &description));
  exchange<<<1, dim3(3, 2)>>>(mapped, image);
  OK(cudaGraphicsUnmapResources(2, resources));

  glGetBufferSubData(GL_PIXEL_UNPACK_BUFFER, 0, sizeof numbers, numbers);
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RED, GL_UNSIGNED_BYTE, texels);
  EXPECT(bytes == sizeof numbers && numbers[0] == 11 && numbers[5] == 16 && texels[2] == 3 && texels[4] == 4);
  EXPECT(glGetError() == GL_NO_ERROR);
  for (cudaGraphicsResource_t resource : resources) OK(cudaGraphicsUnregisterResource(resource));
}
