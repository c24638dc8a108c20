/* cl_khr_gl_sharing, with no display through EGL, or through GLX if that macro is defined. */
#define GL_GLEXT_PROTOTYPES
#include "../opencl_api/check.h"

#include <CL/cl_gl.h>
#include <GL/gl.h>

#ifdef GLX
#include <GL/glx.h>

static void open_gl(cl_context_properties *properties) {
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes look = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 8, 8, 0, visual->depth, InputOutput, visual->visual, CWColormap, &look);
    HOLDS(glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True)));
    cl_context_properties given[] = {CL_GL_CONTEXT_KHR, (intptr_t)glXGetCurrentContext(), CL_GLX_DISPLAY_KHR, (intptr_t)display};
    memcpy(properties, given, sizeof given);
}
#else
#include <EGL/egl.h>
#include <EGL/eglext.h>

static void open_gl(cl_context_properties *properties) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    HOLDS(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    HOLDS(eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, NULL)));
    cl_context_properties given[] = {CL_GL_CONTEXT_KHR, (intptr_t)eglGetCurrentContext(), CL_EGL_DISPLAY_KHR, (intptr_t)display};
    memcpy(properties, given, sizeof given);
}
#endif

enum { WIDTH = 5, HEIGHT = 3, MOST_BYTES = WIDTH * HEIGHT * 2 * 16 };

static void acquire(cl_mem memory) { OK(clEnqueueAcquireGLObjects(queue, 1, &memory, NO_EVENTS)); }
static void release(cl_mem memory) { OK(clEnqueueReleaseGLObjects(queue, 1, &memory, NO_EVENTS)); }

static GLint setting(GLenum name) {
    GLint value;
    glGetIntegerv(name, &value);
    return value;
}

static void contexts(cl_context_properties *properties) {
    REFUSED(clCreateFromGLBuffer(context, 0, 1, &status), CL_INVALID_CONTEXT);
    clGetGLContextInfoKHR_fn get_info = clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR");
    EQUAL(INFO(cl_device_id, get_info, properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR), device);

    cl_context_properties stale[] = {CL_GL_CONTEXT_KHR, (intptr_t)&failures, properties[2], properties[3], 0};
    REFUSED(clCreateContext(stale, 1, &device, NULL, NULL, &status), CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
    cl_context_properties windows[] = {CL_GL_CONTEXT_KHR, properties[1], CL_WGL_HDC_KHR, 1, 0};
    REFUSED(clCreateContext(windows, 1, &device, NULL, NULL, &status), CL_INVALID_OPERATION);

    context = MADE(clCreateContext(properties, 1, &device, NULL, NULL, &status));
    queue = new_queue(0);
}

static void buffers(void) {
    GLuint names[2], name;
    GLint numbers[] = {1, 2, 3};
    glGenBuffers(2, names);
    glBindBuffer(GL_COPY_WRITE_BUFFER, names[1]);
    glBindBuffer(GL_ARRAY_BUFFER, names[0]);
    glBufferStorage(GL_ARRAY_BUFFER, sizeof numbers, numbers, 0);
    cl_mem shared = MADE(clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, names[0], &status));
    cl_gl_object_type type;
    OK(clGetGLObjectInfo(shared, &type, &name));
    HOLDS(type == CL_GL_OBJECT_BUFFER && name == names[0]);
    EQUAL(INFO(size_t, clGetMemObjectInfo, shared, CL_MEM_SIZE), sizeof numbers);

    cl_kernel kernel = kernel_of(built("kernel void k(global int *p) { p[get_global_id(0)] *= 10; }", ""), "k");
    set_object(kernel, 0, shared);
    release(shared); /* It is not acquired, so this must not replace OpenGL's bytes. */
    acquire(shared);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(2), NULL, NO_EVENTS));
    cl_event gate = MADE(clCreateUserEvent(context, &status)), released;
    OK(clEnqueueReleaseGLObjects(queue, 1, &shared, 1, &gate, &released));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &released));
    EQUAL(INFO(cl_command_type, clGetEventInfo, released, CL_EVENT_COMMAND_TYPE), CL_COMMAND_RELEASE_GL_OBJECTS);
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof numbers, numbers);
    HOLDS(numbers[0] == 10 && numbers[1] == 20 && numbers[2] == 3);
    EQUAL(setting(GL_COPY_WRITE_BUFFER), names[1]);

    cl_mem plain = zeroed_buffer(4);
    EQUAL(clEnqueueAcquireGLObjects(queue, 1, &plain, NO_EVENTS), CL_INVALID_GL_OBJECT);
    EQUAL(clGetGLTextureInfo(shared, CL_GL_MIPMAP_LEVEL, 0, NULL, NULL), CL_INVALID_GL_OBJECT);
    REFUSED(clCreateFromGLBuffer(context, 0, names[1], &status), CL_INVALID_GL_OBJECT);
    REFUSED(clCreateFromGLBuffer(context, 0, 999, &status), CL_INVALID_GL_OBJECT);
    REFUSED(clCreateFromGLBuffer(context, CL_MEM_USE_HOST_PTR, names[0], &status), CL_INVALID_VALUE);
}

typedef struct { GLenum internal, components, type; cl_image_format format; } Format;

static const Format FORMATS[] = {
    {GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, {CL_RGBA, CL_UNORM_INT8}},
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE, {CL_R, CL_UNORM_INT8}},
    {GL_RG16, GL_RG, GL_UNSIGNED_SHORT, {CL_RG, CL_UNORM_INT16}},
    {GL_RGBA8_SNORM, GL_RGBA, GL_BYTE, {CL_RGBA, CL_SNORM_INT8}},
    {GL_R16_SNORM, GL_RED, GL_SHORT, {CL_R, CL_SNORM_INT16}},
    {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, {CL_RGBA, CL_HALF_FLOAT}},
    {GL_RGBA32F, GL_RGBA, GL_FLOAT, {CL_RGBA, CL_FLOAT}},
    {GL_RG8I, GL_RG_INTEGER, GL_BYTE, {CL_RG, CL_SIGNED_INT8}},
    {GL_RGBA16I, GL_RGBA_INTEGER, GL_SHORT, {CL_RGBA, CL_SIGNED_INT16}},
    {GL_R32I, GL_RED_INTEGER, GL_INT, {CL_R, CL_SIGNED_INT32}},
    {GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, {CL_RGBA, CL_UNSIGNED_INT8}},
    {GL_R16UI, GL_RED_INTEGER, GL_UNSIGNED_SHORT, {CL_R, CL_UNSIGNED_INT16}},
    {GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, {CL_RG, CL_UNSIGNED_INT32}},
};

/* Bytes that are an ordinary number in every format. */
static void random_texels(unsigned char *bytes) {
    for (int i = 0; i < MOST_BYTES; i++) bytes[i] = 0x10 + below(0x30);
}

/* Checks that `image` gets OpenGL's `texels`, and gives it new ones. The result is their size. */
static size_t exchange(cl_mem image, Format format, unsigned char *texels, size_t *region) {
    unsigned char seen[MOST_BYTES];
    cl_image_format given = INFO(cl_image_format, clGetImageInfo, image, CL_IMAGE_FORMAT);
    HOLDS(memcmp(&given, &format.format, sizeof given) == 0);
    size_t size = INFO(size_t, clGetMemObjectInfo, image, CL_MEM_SIZE);
    acquire(image);
    OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 0, 0), region, 0, 0, seen, NO_EVENTS));
    HOLDS(memcmp(seen, texels, size) == 0);
    random_texels(texels);
    OK(clEnqueueWriteImage(queue, image, CL_FALSE, SIZES(0, 0, 0), region, 0, 0, texels, NO_EVENTS));
    release(image);
    OK(clReleaseMemObject(image));
    return size;
}

static void texture(GLenum binding, GLenum target, GLint level, size_t *region, Format format) {
    unsigned char texels[MOST_BYTES], seen[MOST_BYTES];
    GLuint name;
    random_texels(texels);
    glGenTextures(1, &name);
    glBindTexture(binding, name);
    GLsizei x = region[0], y = region[1], z = region[2];
    if (z > 1) glTexImage3D(target, level, format.internal, x, y, z, 0, format.components, format.type, texels);
    else if (y > 1) glTexImage2D(target, level, format.internal, x, y, 0, format.components, format.type, texels);
    else glTexImage1D(target, level, format.internal, x, 0, format.components, format.type, texels);
    cl_mem image = MADE(clCreateFromGLTexture(context, CL_MEM_READ_WRITE, target, level, name, &status));
    EQUAL(INFO(GLenum, clGetGLTextureInfo, image, CL_GL_TEXTURE_TARGET), target);
    EQUAL(INFO(GLint, clGetGLTextureInfo, image, CL_GL_MIPMAP_LEVEL), level);
    size_t size = exchange(image, format, texels, region);
    glGetTexImage(target, level, format.components, format.type, seen);
    HOLDS(memcmp(seen, texels, size) == 0);
}

static void renderbuffer(Format format) {
    unsigned char texels[MOST_BYTES] = {0}, seen[MOST_BYTES];
    GLuint name, framebuffer;
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorage(GL_RENDERBUFFER, format.internal, WIDTH, HEIGHT);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
    glClearBufferiv(GL_COLOR, 0, (GLint[]){0, 0, 0, 0});
    for (int round = 0; round < 2; round++) {
        cl_mem image = MADE(clCreateFromGLRenderbuffer(context, CL_MEM_READ_WRITE, name, &status));
        size_t size = exchange(image, format, texels, SIZES(WIDTH, HEIGHT, 1));
        glReadPixels(0, 0, WIDTH, HEIGHT, format.components, format.type, seen);
        HOLDS(memcmp(seen, texels, size) == 0);
    }
    EQUAL(setting(GL_DRAW_FRAMEBUFFER_BINDING), framebuffer);
}

static void unsuitable_textures(void) {
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, 0, name, &status), CL_INVALID_GL_OBJECT);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB5_A1, 2, 2, 0, GL_RGBA, GL_FLOAT, NULL);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, 0, name, &status), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, -1, name, &status), CL_INVALID_MIP_LEVEL);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_3D, 0, name, &status), CL_INVALID_GL_OBJECT);
    REFUSED(clCreateFromGLTexture(context, 0, GL_TRIANGLES, 0, name, &status), CL_INVALID_VALUE);

    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_FLOAT, NULL);
    cl_mem outgrown = MADE(clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, 0, name, &status));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 512, 512, 0, GL_RGBA, GL_FLOAT, NULL);
    acquire(outgrown);
    OK(clFinish(queue));
}

static void test(void) {
    cl_context_properties properties[] = {0, 0, 0, 0, CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
    open_gl(properties);
    contexts(properties);
    buffers();
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++) {
        texture(GL_TEXTURE_2D, GL_TEXTURE_2D, i % 2, SIZES(WIDTH, HEIGHT, 1), FORMATS[i]);
        renderbuffer(FORMATS[i]);
    }
    texture(GL_TEXTURE_RECTANGLE, GL_TEXTURE_RECTANGLE, 0, SIZES(WIDTH, HEIGHT, 1), FORMATS[1]);
    texture(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_CUBE_MAP_NEGATIVE_Y, 0, SIZES(HEIGHT, HEIGHT, 1), FORMATS[2]);
    texture(GL_TEXTURE_1D, GL_TEXTURE_1D, 0, SIZES(WIDTH, 1, 1), FORMATS[3]);
    texture(GL_TEXTURE_1D_ARRAY, GL_TEXTURE_1D_ARRAY, 0, SIZES(WIDTH, HEIGHT, 1), FORMATS[4]);
    texture(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_2D_ARRAY, 0, SIZES(WIDTH, HEIGHT, 2), FORMATS[5]);
    texture(GL_TEXTURE_3D, GL_TEXTURE_3D, 0, SIZES(WIDTH, HEIGHT, 2), FORMATS[6]);
    unsuitable_textures();
    EQUAL(glGetError(), GL_NO_ERROR);
}
