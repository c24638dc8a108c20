/* A kernel draws into an OpenGL texture, OpenGL renders that on a diamond, and the picture is saved as diamond.ppm.
 * It needs no display.
 *
 *     warploom run examples/opencl/gl_texture.c -lOpenCL -lEGL -lGL
 */
#include "common.h"

#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

enum { SIDE = 256 };

static void open_gl(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_RED_SIZE, 8,
                             EGL_NONE};
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0) {
        fprintf(stderr, "EGL has no OpenGL; install Mesa\n");
        exit(EXIT_FAILURE);
    }
    eglBindAPI(EGL_OPENGL_API);
    EGLSurface surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE});
    eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, NULL));
}

static GLuint new_texture(void) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    return texture;
}

static void draw_with_opencl(GLuint texture) {
    cl_int status;
    cl_device_id device = first_gpu();
    const cl_context_properties sharing[] = {CL_GL_CONTEXT_KHR, (cl_context_properties)eglGetCurrentContext(),
                                             CL_EGL_DISPLAY_KHR, (cl_context_properties)eglGetCurrentDisplay(), 0};
    cl_context context = clCreateContext(sharing, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    CHECK(status);
    cl_mem image = clCreateFromGLTexture(context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, texture, &status);
    CHECK(status);
    cl_kernel kernel = build_kernel(context, "gl_texture.cl", "draw");
    CHECK(clSetKernelArg(kernel, 0, sizeof image, &image));

    /* An animation would repeat these five calls for each frame. */
    glFinish();
    CHECK(clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){SIDE, SIDE}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL));
    CHECK(clFinish(queue));

    clReleaseKernel(kernel);
    clReleaseMemObject(image);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void render(GLuint texture) {
    glClearColor(0.2f, 0.2f, 0.2f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_TEXTURE_2D);
    glBindTexture(GL_TEXTURE_2D, texture);
    const float corners[4][2] = {{-1, 0}, {0, -1}, {1, 0}, {0, 1}};
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++) {
        glTexCoord2f((corners[i][0] + 1) / 2, (corners[i][1] + 1) / 2);
        glVertex2fv(corners[i]);
    }
    glEnd();
}

static void save(const char *path) {
    static unsigned char pixels[SIDE][SIDE][3];
    glReadPixels(0, 0, SIDE, SIDE, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    FILE *file = fopen(path, "wb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fprintf(file, "P6 %d %d 255\n", SIDE, SIDE);
    for (int row = SIDE - 1; row >= 0; row--) fwrite(pixels[row], 3, SIDE, file);
    fclose(file);
    printf("wrote %s\n", path);
}

int main(void) {
    open_gl();
    GLuint texture = new_texture();
    draw_with_opencl(texture);
    render(texture);
    save("diamond.ppm");
    return EXIT_SUCCESS;
}
