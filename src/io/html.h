/* Reads the snippets of HTML in which providers give their attributions. They must be UTF-8. The
 * caller frees what these return. */
#pragma once

#include "base/error.h"

char *ofly_html_text(const char *html);

/* The attribute of that name, for each image that has it. */
GStrv ofly_html_image_attributes(const char *html, const char *name);
