/* Lets drawing share a context with a program that has its own use for it. */
#pragma once

#include "draw/gl.h"

/* Gives its initial value to all state that drawing sets or depends on, apart from the viewport,
 * and forgets pending errors. */
void ofly_gl_reset_state(const ofly_gl *gl);
