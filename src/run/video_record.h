/* Where a video's record goes. */
#pragma once

#include "base/error.h"

/* run.json beside it; or "flight.mp4.run.json" if that name belongs to frames or to another video,
 * which would be left without a record. The caller frees it. */
char *ofly_video_record_path(const char *video, GError **error);
