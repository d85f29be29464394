/* LAS point formats and extra bytes as layouts. */
#pragma once

#include "formats/las/frame.h"

enum { OFLY_LAS_FORMATS = 11 };

/* Where the optional groups of a point format start; 0 if it lacks them. */
typedef struct {
    uint8_t size, time, rgb, infrared, waveform;
} ofly_las_format;

extern const ofly_las_format ofly_las_formats[OFLY_LAS_FORMATS];

/* The standard fields of a point format, x, y and z first and not scaled. */
ofly_layout ofly_las_standard_layout(int format);

/* Fills a zeroed layout with all the fields of a file's records. */
bool ofly_las_layout(const ofly_las_frame *frame, ofly_layout *layout, GError **error);

/* Replaces the frame's description of extra bytes with the fields that follow the standard ones. */
void ofly_las_describe_extras(ofly_las_frame *frame, const ofly_layout *layout);

/* Removes the least and greatest values from that description, for other points than its own. */
void ofly_las_forget_extra_ranges(ofly_las_frame *frame);

enum { OFLY_LAS_NAME_LENGTH = 32 };
