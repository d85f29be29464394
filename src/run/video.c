#include "run/video.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/outfile.h"
#include "base/text.h"

enum { CHILD_FD = 3, PIPE_BYTES = 1 << 20 };

struct ofly_video {
    char *path;
    ofly_outfile *file;
    GPid child; /* 0 once it has ended. */
    int pipe, log;
    bool failed;
};

bool ofly_is_video_name(const char *path)
{
    static const char *const known[] = {".mp4", ".webm", ".mov", ".mkv", ".avi", ".gif", ".m4v"};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (ofly_ends_with(path, known[i])) return true;
    return false;
}

bool ofly_video_check(const char *path, int channels, GError **error)
{
    if (!ofly_ends_with(path, ".mp4") && !ofly_ends_with(path, ".webm"))
        return ofly_fail(error, "%s: a video must be .mp4 or .webm", path);
    if (channels == 4 && !ofly_ends_with(path, ".webm"))
        return ofly_fail(error, "%s: a transparent background needs .webm", path);
    g_autofree char *program = g_find_program_in_path("ffmpeg");
    return program || ofly_fail(error, "%s: video needs ffmpeg on the PATH (install ffmpeg)", path);
}

char *ofly_video_variant(const char *path, const char *tag)
{
    const char *dot = strrchr(path, '.');
    return g_strdup_printf("%.*s.%s%s", (int)(dot - path), path, tag, dot);
}

/* 4:2:0 is what every player takes, and needs even sides, so an odd one repeats its last pixel.
 * The colors are named for the conversion, and then for the player, which would otherwise guess:
 * older ffmpegs take those tags from the options, and newer ones from the frames.
 * No text of the user's is in here: the output is a descriptor. */
static GStrv arguments_for(const char *path, const ofly_image *shape, double fps)
{
    bool alpha = shape->channels == 4;
    int wider = shape->width & 1, taller = shape->height & 1;
    g_autofree char *evening =
        g_strdup_printf("format=%s,pad=iw+%d:ih+%d,fillborders=right=%d:bottom=%d:mode=smear,",
                        alpha ? "gbrap" : "gbrp", wider, taller, wider, taller);
    g_autofree char *words = g_strdup_printf(
        "ffmpeg -v error -xerror -y -f rawvideo -pix_fmt %s -s %dx%d -framerate %.0f/100000 -i "
        "pipe:0 "
        "-vf %sscale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=%s,"
        "setparams=color_primaries=bt709:color_trc=iec61966-2-1 "
        "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv "
        "%s file:/proc/self/fd/%d",
        alpha ? "rgba" : "rgb24", shape->width, shape->height, fps * 100000,
        wider || taller ? evening : "", alpha ? "yuva420p" : "yuv420p",
        ofly_ends_with(path, ".webm")
            ? "-c:v libvpx-vp9 -crf 24 -b:v 0 -cpu-used 5 -row-mt 1 -f webm"
            : "-c:v libx264 -crf 18 -preset veryfast -movflags +faststart -f mp4",
        CHILD_FD);
    return g_strsplit(words, " ", 0);
}

/* Ctrl-C at the terminal is for this process, which then ends the video in good order. */
static void leave_process_group(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

ofly_video *ofly_video_new(const char *path, const ofly_image *shape, double fps, GError **error)
{
    g_autoptr(ofly_video) video = g_new(ofly_video, 1);
    *video = (ofly_video){g_strdup(path), .pipe = -1, .log = memfd_create("ffmpeg", MFD_CLOEXEC)};
    if (video->log < 0) return ofly_fail_null(error, "%s: %s", path, g_strerror(errno));
    if (!(video->file = ofly_outfile_new(path, error))) return NULL;
    g_auto(GStrv) argv = arguments_for(path, shape, fps);
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)argv, NULL,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL,
            leave_process_group, NULL, -1, -1, video->log, (int[]){ofly_outfile_fd(video->file)},
            (int[]){CHILD_FD}, 1, &video->child, &video->pipe, NULL, NULL, error)) {
        ofly_fail_in(error, path);
        return NULL;
    }
    fcntl(video->pipe, F_SETPIPE_SZ, PIPE_BYTES);
    return g_steal_pointer(&video);
}

static int wait_for_end(ofly_video *video)
{
    int status = 0;
    close(video->pipe);
    while (waitpid(video->child, &status, 0) < 0 && errno == EINTR) {
    }
    video->child = 0;
    return status;
}

void ofly_video_free(ofly_video *video)
{
    if (!video) return;
    if (video->child) {
        kill(video->child, SIGKILL);
        wait_for_end(video);
    }
    if (video->log >= 0) close(video->log);
    ofly_outfile_free(video->file);
    g_free(video->path);
    g_free(video);
}

static off_t size_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? file.st_size : 0;
}

/* Its first line gives the cause; the later ones, the consequences. */
static bool fail_as_ffmpeg(ofly_video *video, int status, GError **error)
{
    char said[400] = "";
    if (pread(video->log, said, sizeof said - 1, 0) > 0) said[strcspn(said, "\n")] = 0;
    g_autoptr(GError) ending = NULL;
    g_spawn_check_wait_status(status, &ending);
    video->failed = true;
    return ofly_fail(error, "%s: ffmpeg failed: %s", video->path,
                     *said    ? said
                     : ending ? ending->message
                              : "it ended without writing the whole video");
}

bool ofly_video_add(ofly_video *video, const ofly_image *image, GError **error)
{
    if (video->failed) return true; /* That has been reported, and stops the run. */
    for (size_t done = 0, size = ofly_image_bytes(image); done < size;) {
        ssize_t step = write(video->pipe, image->pixels + done, size - done);
        if (step < 0 && errno != EINTR) return fail_as_ffmpeg(video, wait_for_end(video), error);
        done += MAX(step, 0);
    }
    return true;
}

bool ofly_video_finish(ofly_video *video, GError **error)
{
    int status = video->child ? wait_for_end(video) : 0;
    /* Some versions exit with 0 after failing to write the end of the file, but all say so. */
    bool ok = status == 0 && !video->failed && size_of(ofly_outfile_fd(video->file)) > 0;
    char said[4096] = "";
    if (pread(video->log, said, sizeof said - 1, 0) > 0 && strstr(said, "Error")) ok = false;
    return ok || fail_as_ffmpeg(video, status, error);
}

bool ofly_video_commit(ofly_video *video, const char *path, GError **error)
{
    return ofly_outfile_commit_as(video->file, path, error);
}
