"""Runs a fragment shader on Mesa's software driver."""
import os

import numpy as np

os.environ["PYOPENGL_PLATFORM"] = "osmesa"
from OpenGL import GL, osmesa  # noqa: E402
from OpenGL.GL import shaders  # noqa: E402

WHOLE_SCREEN = """#version 330
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }"""
TEXEL_TYPES = {"float32": (GL.GL_R32F, GL.GL_FLOAT), "float16": (GL.GL_R16F, GL.GL_HALF_FLOAT),
               "uint16": (GL.GL_R16, GL.GL_UNSIGNED_SHORT)}


def new_texture(unit, target):
    """With linear filtering, and the wrapping that engines default to."""
    name = GL.glGenTextures(1)
    GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
    GL.glBindTexture(target, name)
    GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    return name


def shade(fragment_shader, field, points):
    """The shader's float for each point. It gets `sampler3D field`, and the points as the row `sampler2D points`."""
    context = osmesa.OSMesaCreateContextAttribs([osmesa.OSMESA_PROFILE, osmesa.OSMESA_CORE_PROFILE,
                                                 osmesa.OSMESA_CONTEXT_MAJOR_VERSION, 3,
                                                 osmesa.OSMESA_CONTEXT_MINOR_VERSION, 3, 0], None)
    window = np.zeros(4, np.uint8)
    assert osmesa.OSMesaMakeCurrent(context, window, GL.GL_UNSIGNED_BYTE, 1, 1)
    GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
    storage, texel = TEXEL_TYPES[field.dtype.name]
    new_texture(0, GL.GL_TEXTURE_3D)
    GL.glTexImage3D(GL.GL_TEXTURE_3D, 0, storage, *field.shape[2::-1], 0, GL.GL_RED, texel,
                    field.ctypes.data_as(GL.GLvoidp))
    new_texture(1, GL.GL_TEXTURE_2D)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGB32F, len(points), 1, 0, GL.GL_RGB, GL.GL_FLOAT, points.astype("f4"))
    result = new_texture(2, GL.GL_TEXTURE_2D)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_R32F, len(points), 1, 0, GL.GL_RED, GL.GL_FLOAT, None)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, result, 0)
    GL.glViewport(0, 0, len(points), 1)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    program = shaders.compileProgram(shaders.compileShader(WHOLE_SCREEN, GL.GL_VERTEX_SHADER),
                                     shaders.compileShader(fragment_shader, GL.GL_FRAGMENT_SHADER), validate=False)
    GL.glUseProgram(program)
    GL.glUniform1i(GL.glGetUniformLocation(program, "points"), 1)
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)
    values = GL.glReadPixels(0, 0, len(points), 1, GL.GL_RED, GL.GL_FLOAT).ravel().copy()
    osmesa.OSMesaDestroyContext(context)
    return values
