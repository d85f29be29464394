#include "base/descriptor.h"

#include <errno.h>
#include <unistd.h>

ssize_t ofly_pread_all(int fd, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;
    for (ssize_t step = 1; done < size && step; done += step)
        if ((step = TEMP_FAILURE_RETRY(
                 pread(fd, (char *)data + done, size - done, offset + done))) < 0)
            return -1;
    return (ssize_t)done;
}

bool ofly_pwrite_all(int fd, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t step =
            TEMP_FAILURE_RETRY(pwrite(fd, (const char *)data + done, size - done, offset + done));
        if (step < 0) return false;
        done += step;
    }
    return true;
}
