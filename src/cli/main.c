#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/text.h"
#include "cli/cli.h"
#include "octofly/version.h"

#define X(name) extern const ofly_command ofly_command_##name;
OFLY_COMMANDS
#undef X
#define X(name) &ofly_command_##name,
static const ofly_command *const commands[] = {OFLY_COMMANDS NULL};
#undef X
#define X(name) #name,
static const char *const command_names[] = {OFLY_COMMANDS NULL};

static void print_usage(FILE *out)
{
    fputs("Usage: octofly COMMAND ...\n\n", out);
    for (const ofly_command *const *command = commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\noctofly COMMAND --help lists a command's options.\n", out);
}

static ofly_exit dispatch(char **argv, GError **error)
{
    if (!argv[0]) {
        print_usage(stderr);
        return OFLY_EXIT_ERROR;
    }
    char *asking[] = {argv[1], "--help", NULL};
    if (g_str_equal(argv[0], "help") && argv[1]) argv = asking;
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[0])) {
        print_usage(stdout);
        return OFLY_EXIT_OK;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("octofly " OFLY_VERSION);
        return OFLY_EXIT_OK;
    }
    int index = ofly_parse_choice(argv[0], command_names, "command", error);
    if (index < 0) return OFLY_EXIT_ERROR;

    const ofly_command *command = commands[index];
    g_autofree char *program = g_strconcat("octofly ", command->name, NULL);
    g_autofree char *example = g_strdup_printf("Example:\n  %s %s\n", program, command->example);
    g_autoptr(GOptionContext) options = g_option_context_new(command->arguments);
    g_set_prgname(program);
    g_option_context_set_summary(options, command->summary);
    g_option_context_set_description(options, example);
    return command->run(options, argv, error);
}

/* GLib would convert help to the character set of a locale that this program never sets. */
static void print_utf8(const char *text)
{
    fputs(text, stdout);
}

/* GLib ends the program when memory or threads run out, but with a crash. */
static void report_exhaustion(const char *domain, GLogLevelFlags level, const char *message,
                              void *data)
{
    const char *line = strstr(message, "failed to allocate") ? "octofly: out of memory\n"
                       : strstr(message, "creating thread")
                           ? "octofly: the system allows no more threads; lower --threads\n"
                           : NULL;
    if (line) {
        fputs(line, stderr);
        _exit(OFLY_EXIT_ERROR);
    }
    g_log_default_handler(domain, level, message, data);
}

/* Else an output file could get the number of a closed stderr, and messages with it. */
static void occupy_standard_streams(void)
{
    int fd;
    do fd = open("/dev/null", O_RDONLY);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0) close(fd);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    occupy_standard_streams();
    signal(SIGXFSZ, SIG_IGN); /* A file size limit becomes a write error with a name. */
    g_set_print_handler(print_utf8);
    g_log_set_default_handler(report_exhaustion, NULL);
    ofly_progress_enable(isatty(STDERR_FILENO));

    g_autoptr(GError) error = NULL;
    ofly_exit status = dispatch(argv + 1, &error);
    if (error) ofly_cli_complain(error->message);
    errno = EIO; /* The cause of a write that failed earlier is gone. */
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    fprintf(stderr, "octofly: cannot write the result: %s\n", g_strerror(errno));
    return OFLY_EXIT_ERROR;
}
