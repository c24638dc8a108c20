/* Registers OpenGL's objects. cuda_runtime_api.h has the functions that map them. */
#ifndef __CUDA_GL_INTEROP_H__
#define __CUDA_GL_INTEROP_H__

#include <GL/gl.h>

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, GLuint buffer, unsigned flags);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t *resource, GLuint texture, GLenum target, unsigned flags);
cudaError_t cudaGLSetGLDevice(int device);

#ifdef __cplusplus
}
#endif

#endif
